package web

import (
	"context"
	"strconv"
)

func init() {
	RegisterView(View{
		Report: "favorites", Paged: true,
		Labels: map[string]string{"list=users": "By user", "list=items": "Item ranking"},
		Hidden: []string{"list"},
		Controls: func(_ context.Context, r *Result) (*Block, error) {
			return &Block{"controls", []*Block{r.exclusiveChoice("list", "sort")}}, nil
		},
		Chart: itemRanking,
	})
	RegisterView(View{Report: "errors", Paged: true, Chart: leadersOf("events", "users")})
	RegisterView(View{Report: "impressions", Paged: true, Chart: leadersOf("events", "users")})
}

func itemRanking(ctx context.Context, r *Result) (*Block, error) {
	ranking, err := r.Ask(ctx, "list", "items", "compare", "", "limit", strconv.Itoa(mostBars))
	if err != nil {
		return nil, err
	}
	return &Block{"titled-blocks", []titled{{r.T("Item ranking"), r.T("Users who have the item among their best."), r.leaders(ranking, "fans")}}}, nil
}
