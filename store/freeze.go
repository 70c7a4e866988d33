package store

import (
	"context"
	"errors"
	"fmt"

	"footfall/store/catalog"
)

// ErrMoved says that a Project is out of date, and must be opened again.
var ErrMoved = errors.New("it has been deleted, restored or rebuilt meanwhile: try again")

// Current reads the project's entry anew, or returns ErrMoved. Under any lock that Freeze takes, the
// project cannot move, so whatever is then written is not lost.
func (p *Project) Current(ctx context.Context) (ProjectInfo, error) {
	if p.staged {
		return p.ProjectInfo, nil
	}
	info, err := p.Store.projects().Get(ctx, p.Name)
	if errors.Is(err, catalog.ErrNotFound) || err == nil && info.Database != p.Database {
		err = fmt.Errorf("project %s: %w", p.Name, ErrMoved)
	}
	return info, err
}

// Freeze is Write, with every derivation and shop load kept waiting too.
func (p *Project) Freeze(ctx context.Context, work func(context.Context, *Writer) error) error {
	return p.WritePausing(ctx, p.Store.Derivations, work)
}

// WritePausing is Write, with some derivations kept waiting. It takes their locks in order and the write
// lock last, as everybody else does.
func (p *Project) WritePausing(
	ctx context.Context, paused Derivations, work func(context.Context, *Writer) error,
) error {
	if len(paused) == 0 {
		return p.Write(ctx, work)
	}
	return p.DB.Locked(ctx, paused[0].Name, func() error { return p.WritePausing(ctx, paused[1:], work) })
}
