package web

import (
	"context"
	"net/url"
	"slices"
)

func init() {
	RegisterView(View{
		Report: "rows",
		Hidden: []string{"of"},
		Prepare: func(r *Result, _ url.Values) {
			if slices.Contains([]string{"events", "sessions", "upgrades"}, r.Get("of")) {
				r.View.Defaults = url.Values{"sort": {"-time"}}
			}
		},
		Controls: func(_ context.Context, r *Result) (*Block, error) {
			plain := *r // a link must not blank the default order of the next kind of row
			plain.View.Defaults = nil
			return &Block{"controls", []*Block{plain.exclusiveChoice("of", "sort")}}, nil
		},
	})
}
