package backup

import (
	"cmp"
	"context"
	"errors"
	"time"

	"footfall/store"
)

// RestoreUnmigrated leaves the data folder as the program that wrote the backup would have had it.
func RestoreUnmigrated(ctx context.Context, s *store.Store, name string) (images []store.Image, err error) {
	stop := errors.New("no further")
	err = s.WithScratch(ctx, func(scratch *store.Scratch) error {
		return read(name, func(a *archive) error {
			images = a.Databases
			for i := range images {
				err := scratch.Restore(ctx, &images[i], func() error { return cmp.Or(a.fill(ctx, images[i]), stop) })
				if !errors.Is(err, stop) {
					return err
				}
			}
			return scratch.Install(ctx, images, time.Now(), false)
		})
	})
	return images, err
}

var NotSuperseded = notSuperseded
