package views

import (
	"context"
	"net/url"

	"footfall/web"
)

func usersView() web.View {
	return web.View{
		Defaults: url.Values{"sort": {"-first_time"}},
		Hidden:   []string{"by", "interval"},
		Paged:    true, Uncompared: []string{"*"},
		Figures: func(ctx context.Context, r *web.Result) ([]web.Figure, error) {
			total, err := r.AskTotalOf(ctx, "active")
			if err != nil {
				return nil, err
			}
			return r.Headlines().Of(total, "active_users", "new_users"), nil
		},
	}
}
