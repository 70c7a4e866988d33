package views

import (
	"context"
	"strconv"

	"footfall/report"
	"footfall/web"
)

func favoritesView() web.View {
	return web.View{
		Paged:  true,
		Labels: map[string]string{"list=users": "By user", "list=items": "Item ranking"},
		Hidden: []string{"list", "top"},
		Empty:  "Favourites need events that have both an item and a value.",
		Controls: func(_ context.Context, r *web.Result) (*web.Block, error) {
			return controlRow(r.Controls().Exclusive("list", "sort"), r.Controls().For("top")), nil
		},
		Chart: itemRanking,
	}
}

func eventCountsView(empty string) web.View {
	return web.View{Empty: empty, Paged: true, Chart: leadersOf("events", "users"), SidesChart: sidesOf("events")}
}

func itemRanking(ctx context.Context, r *web.Result) (*web.Block, error) {
	ranking, err := r.Ask(ctx, "list", "items", "compare", "", "limit", strconv.Itoa(web.MostBars))
	if err != nil {
		return nil, err
	}
	bars := r.Charts().Leaders(ranking, report.Integer, "fans")
	return titledBlocks(titled{r.T("Item ranking"), r.T("Users who have the item among their best."), bars}), nil
}
