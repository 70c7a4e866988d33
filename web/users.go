package web

import (
	"context"
	"net/url"
)

func init() {
	RegisterView(View{
		Report:   "users",
		Defaults: url.Values{"sort": {"-first_time"}},
		Hidden:   []string{"by", "interval"},
		Paged:    true, Uncompared: []string{"*"},
		Figures: func(ctx context.Context, r *Result) ([]Figure, error) {
			total, err := r.askTotalOf(ctx, "active")
			if err != nil {
				return nil, err
			}
			return r.FiguresOf(total, "active_users", "new_users"), nil
		},
	})
}
