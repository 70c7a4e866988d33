package derive

import (
	"context"
	"time"

	"footfall/store"
)

// prompt is the longest pause of the derivations that readers expect to follow the events closely.
const prompt = 5 * time.Second

// CatchUp runs the prompt derivations as a server would, for a project whose turn had been put off.
func CatchUp(ctx context.Context, p *store.Project) error {
	for _, d := range p.Store.Derivations {
		if d.Every > prompt {
			continue
		}
		if d.RunLive != nil {
			d.Run = d.RunLive
		}
		if err := d.RunLocked(ctx, p); err != nil {
			return err
		}
	}
	return nil
}
