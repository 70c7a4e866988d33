package web

import (
	"context"
	"strconv"
)

func init() {
	RegisterView(View{
		Report: "favorites", Paged: true,
		Labels: map[string]string{"list=users": "By user", "list=items": "Item ranking"},
		Hidden: []string{"list", "top"},
		Empty:  "Favourites need events that have both an item and a value.",
		Controls: func(_ context.Context, r *Result) (*Block, error) {
			return &Block{"controls", []*Block{r.exclusiveChoice("list", "sort"), r.Control("top")}}, nil
		},
		Chart: itemRanking,
	})
	RegisterView(View{Report: "errors", Empty: "This report counts events called error.", Paged: true, Chart: leadersOf("events", "users")})
	RegisterView(View{Report: "impressions", Empty: "This report counts events called impression.", Paged: true, Chart: leadersOf("events", "users")})
}

func itemRanking(ctx context.Context, r *Result) (*Block, error) {
	ranking, err := r.Ask(ctx, "list", "items", "compare", "", "limit", strconv.Itoa(mostBars))
	if err != nil {
		return nil, err
	}
	return &Block{"titled-blocks", []titled{{r.T("Item ranking"), r.T("Users who have the item among their best."), r.leaders(ranking, "fans")}}}, nil
}
