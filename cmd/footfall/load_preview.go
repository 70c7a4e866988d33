package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"footfall/etl"
	"footfall/report/output"
	"footfall/store"
)

func previewLoad(ctx context.Context, s *store.Store, name string, paths []string, options etl.Options) error {
	project, err := existingProject(ctx, s, name)
	if err != nil && name == store.DefaultProject { // the real load would make it
		project, err = &store.Project{Store: s, Location: time.Local}, nil
	}
	if err != nil {
		return err
	}
	previews, err := etl.Previews(ctx, project, paths, options)
	for _, preview := range previews {
		if preview.Format != "" {
			printPreview(preview)
		}
		if preview.Problem != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", preview.Name, preview.Problem))
		}
	}
	return err
}

func printPreview(preview etl.Preview) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer out.Flush()
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = fmt.Sprintf("%.80s", output.Printable(cell))
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	fmt.Fprintf(out, "%s: format %s\n\n", output.Printable(preview.Name), preview.Format)
	if len(preview.Columns) > 0 {
		row("column", "becomes")
		for _, column := range preview.Columns {
			row(column.Name, cmp.Or(column.Field, "prop."+column.Name))
		}
		row()
	}
	if names, rows := preview.Table(); len(rows) > 0 {
		for _, cells := range append([][]string{names}, rows...) {
			row(cells...)
		}
		row()
	}
	for _, reject := range preview.Rejects {
		fmt.Fprintf(out, "Line %d would be rejected: %s %s\n", reject.Line, reject.Reason, reject.Detail)
	}
}
