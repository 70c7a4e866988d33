package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"footfall/etl"
	"footfall/etl/format"
	"footfall/store"
	"footfall/store/derive"
)

// loadMemory is where the garbage collector starts to work harder, to keep a load under 500 MB.
const loadMemory = 350 << 20

type loadFlags struct {
	etl.Options
	mappings, constants []string
	follow, dryRun      bool
}

func loadCommand() *cobra.Command {
	var f loadFlags
	cmd := &cobra.Command{
		Use: "load PATH...", Short: "Load log files, folders, or - for standard input", Args: cobra.MinimumNArgs(1),
		Long: "Load log files, folders, or - for standard input. The format is recognised from the content,\n" +
			"and lines that were loaded before, under any name, are not loaded again.",
		Example: "  footfall load /var/log/nginx\n" +
			"  footfall load orders.csv --set event=purchase --map value=total\n" +
			"  footfall load --follow app.log",
		RunE: f.run,
	}
	addProjectFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.Format.Format, "format", "", "`name` of the format: "+strings.Join(format.Names(), ", "))
	flags.StringSliceVar(&f.Format.Columns, "columns", nil,
		"`names` of the columns of a table without a header; - skips one")
	flags.StringArrayVar(&f.mappings, "map", nil, "take a field from a column, as `field=column` (repeatable)")
	flags.StringArrayVar(&f.constants, "set", nil,
		"give a field or prop.NAME a constant, as `field=value` (repeatable)")
	flags.StringVar(&f.Input.Encoding, "encoding", "",
		"`name` of the text's encoding, such as gbk or windows-1252 (default utf-8)")
	flags.StringVar(&f.Input.Sheet, "sheet", "", "`name` of the workbook's sheet (default the first)")
	flags.StringVar((*string)(&f.Format.DateOrder), "date-order", "", "`order` of dates like 03/04/2025: dmy or mdy")
	flags.StringVar((*string)(&f.Format.Decimal), "decimal", "", "decimal `mark` of numbers like 1,234: point or comma")
	flags.StringSliceVar(&f.Format.Sites, "site", nil, "the site's own `hosts`, which are no channel (access logs)")
	flags.StringVar(&f.Format.LogFormat, "log-format", "", "`layout` of an access log, in nginx's or Apache's syntax")
	flags.BoolVar(&f.Format.KeepBots, "keep-bots", false, "count the requests of bots (access logs)")
	flags.BoolVar(&f.Format.UploadsOnly, "uploads-only", false, "leave out the events inside each upload (app logs)")
	flags.BoolVar(&f.Format.KnownUsers, "known-users", false, "the files list users who are never new")
	flags.BoolVar(&f.Replace, "replace", false,
		"take the place of the file's earlier version; undoing the load brings that back")
	flags.BoolVar(&f.Append, "append", false, "count every row, even if another file holds it too")
	flags.BoolVar(&f.follow, "follow", false, "keep loading new lines and files until interrupted")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the format, the mapping and the first events, and store nothing")
	return cmd
}

func (f *loadFlags) run(cmd *cobra.Command, paths []string) (err error) {
	if f.Format.Map, err = pairs("--map", f.mappings); err != nil {
		return err
	}
	if f.Format.Set, err = pairs("--set", f.constants); err != nil {
		return err
	}
	if err := f.Format.Check(); err != nil {
		return err
	}
	debug.SetMemoryLimit(loadMemory)
	f.Notify = func(message string) { fmt.Fprintln(os.Stderr, message) }
	name := cmd.Flag("project").Value.String()
	return withStore(cmd, func(ctx context.Context, s *store.Store) error {
		if f.dryRun {
			return previewLoad(ctx, s, name, paths, f.Options)
		}
		project, err := projectToLoad(ctx, s, name)
		if err != nil {
			return err
		}
		load := loadWithProgress
		if f.follow {
			load = follow
		}
		summary, err := load(ctx, project, paths, f.Options)
		if err == nil || summary.Lines > 0 {
			printSummary(project, summary)
		}
		return err
	})
}

func pairs(flag string, texts []string) (map[string]string, error) {
	all := map[string]string{}
	for _, text := range texts {
		name, value, found := strings.Cut(text, "=")
		if !found || value == "" {
			return nil, fmt.Errorf("%s %s: write a field, an equals sign and its column or value", flag, text)
		}
		all[name] = value
	}
	return all, nil
}

func loadWithProgress(
	ctx context.Context, project *store.Project, paths []string, options etl.Options,
) (etl.Summary, error) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		bar := progressbar.NewOptions64(1, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription("Loading"),
			progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
		defer func() { _ = bar.Finish() }()
		notify := options.Notify
		options.Notify = func(message string) {
			_ = bar.Clear()
			notify(message)
		}
		options.Progress = func(done, total int64) {
			bar.ChangeMax64(total + 1) // the last batch and the derived tables are still to come
			_ = bar.Set64(done)
		}
	}
	return etl.Load(ctx, project, paths, options)
}

func follow(ctx context.Context, project *store.Project, paths []string, options etl.Options) (etl.Summary, error) {
	options.Notify("Following. Press Ctrl-C to stop.")
	following, stop := context.WithCancel(ctx)
	var deriving sync.WaitGroup
	deriving.Go(func() { derive.RunContinuously(following, project.Store) })
	summary, err := etl.Follow(following, project, paths, options)
	stop()
	deriving.Wait()
	return summary, errors.Join(err, derive.RunDerivations(context.WithoutCancel(ctx), project))
}

func printSummary(project *store.Project, summary etl.Summary) {
	fmt.Print(summary)
	unload := etl.Command("unload", project, summary.Number)
	switch {
	case summary.Lines == 0:
		fmt.Println("Nothing new to load.")
	case len(summary.Rejected) > 0:
		fmt.Printf("This is load %d. See its rejected lines with %s, or undo it with %s.\n", summary.Number,
			etl.Command("rejects", project, summary.Number), unload)
	default:
		fmt.Printf("This is load %d. Undo it with %s.\n", summary.Number, unload)
	}
}
