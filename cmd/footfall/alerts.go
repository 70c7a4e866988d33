package main

import (
	"context"

	"footfall/alert"
	"footfall/store"
	"footfall/web"
)

func init() {
	backgroundJobs = append(backgroundJobs, func(ctx context.Context, s *store.Store) error {
		alert.Watcher{Describe: web.English.AlertMessage}.Run(ctx, s)
		return nil
	})
}
