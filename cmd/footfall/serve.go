package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"footfall/alert"
	"footfall/etl"
	"footfall/server"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/stream"
	"footfall/web"
	"footfall/web/i18n"
	"footfall/web/views"
)

// backgroundJobs run beside the server until their context ends.
// A job that returns an error stops the server, so it logs whatever it can recover from.
var backgroundJobs = []func(context.Context, *store.Store) error{
	keepDerived, etl.Watch, keepLoadingShops, watchAlerts, sendDigests,
}

func keepDerived(ctx context.Context, s *store.Store) error {
	derive.RunContinuously(ctx, s)
	return nil
}

func watchAlerts(ctx context.Context, s *store.Store) error {
	alert.Watcher{Describe: web.NewAlertWords(i18n.English, views.All()).Message}.Run(ctx, s)
	return nil
}

func sendDigests(ctx context.Context, s *store.Store) error {
	site, err := web.NewSite("", views.All()) // a digest's links begin with public_url, which has the base path
	if err == nil {
		site.DigestSender().Run(ctx, s)
	}
	return err
}

const restartPause = 10 * time.Second

// restartOnPanic keeps a fault in one job from ending the server.
func restartOnPanic(ctx context.Context, pause time.Duration, job func() error) error {
	for {
		err := stream.Safely(job)
		if !errors.Is(err, stream.ErrPanic) {
			return err
		}
		slog.Error("a background job failed, and will start again", "error", err)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

var listenFlag string

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve the pages and the API", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return withStore(cmd, serve) },
	}
	addListenFlag(cmd)
	return cmd
}

func addListenFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&listenFlag, "listen", "", "`address` to listen on (FOOTFALL_LISTEN; default 127.0.0.1:8080)")
}

// serve prints the address and answers requests until ctx ends.
func serve(ctx context.Context, s *store.Store) error {
	s.Config.Listen = cmp.Or(listenFlag, s.Config.Listen)
	app, err := server.New(s)
	if err != nil {
		return err
	}
	listener, err := app.Listen()
	if err != nil {
		return err
	}
	link, err := app.SetupLink(ctx)
	if err != nil {
		return errors.Join(err, listener.Close(), app.Close())
	}
	fmt.Fprintf(os.Stderr, "Footfall is ready at %s\n", app.Address())
	if link != "" {
		fmt.Fprintf(os.Stderr, "Create the first administrator's account with this one-time link:\n  %s\n", link)
	}

	serving, stop := context.WithCancelCause(ctx)
	var jobs sync.WaitGroup
	for _, job := range backgroundJobs {
		jobs.Go(func() {
			if err := restartOnPanic(serving, restartPause, func() error { return job(serving, s) }); err != nil {
				stop(err)
			}
		})
	}
	stop(app.Serve(serving, listener))
	jobs.Wait()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(serving)
}
