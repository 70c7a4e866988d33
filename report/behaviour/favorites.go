package behaviour

import (
	"context"
	"strconv"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// Favorites finds each user's best items.
var Favorites = report.Report{
	Name: "favorites", Title: "Favourites",
	Summary: "Each user's best items, by the sum of the values of their events with that item.",
	Params: report.Shared(
		report.Param{
			Name: "top", Label: "Best per user", Kind: report.IntegerParam, Default: "1", Max: 10_000,
			Help: "How many items to list for each user, ties included. 0 lists all.",
		},
		report.Param{
			Name: "list", Label: "List", Kind: report.ChoiceParam, Default: "users", Choices: []string{"users", "items"},
			Help: "Each user's favourites, or the items ranked by whose favourite they are.",
		}),
	Run:    favorites,
	People: report.People{Counts: map[string]string{"fans": "Favourite of", "users": "Users"}, Find: fans},
}

// favoriteParts has, as scores, SQL for each user's items.
func favoriteParts(q *report.Query) plan.Parts {
	p := q.Plan
	rated := query.Events().Where(query.Holds("value IS NOT NULL AND item != '' AND user != 0"))
	parts := plan.Parts{"top": q.Text("top"), "events": "(" +
		p.Events(plan.WholeEvents, rated, "user, user_id, item, value") + ")"}
	if q.Text("list") == "users" && !q.Given("sort") {
		// Every user has a row, so a page needs the scores of no more users than it has rows.
		parts["most"] = strconv.Itoa(q.PageEnd())
		parts["events"] = p.SQL("$events WHERE user IN (SELECT user FROM $events GROUP BY user ORDER BY any(user_id) LIMIT $most)", parts)
	}
	// Each user's own few scores are sorted, where a window function would sort all of them together.
	parts["users"] = p.SQL(`
		SELECT user $by, groupArray(item) AS items, groupArray(total) AS scores,
			arrayReverseSort(scores)[if($top BETWEEN 1 AND length(scores), $top, -1)] AS lowest
		FROM (SELECT user, item $by, sum(assumeNotNull(value)) AS total FROM $events GROUP BY user, item $by)
		GROUP BY user $by`, parts)
	parts["scores"] = p.SQL("SELECT user, item $by, score, score >= lowest AS is_best FROM ($users) ARRAY JOIN items AS item, scores AS score", parts)
	return parts
}

func fans(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	condition := c.Is(q.Plan, "item", "item")
	if c.Column == "fans" {
		condition += " AND is_best"
	}
	return c.UsersOf(ctx, q.Plan, favoriteParts(q)["scores"], condition)
}

func favorites(ctx context.Context, q *report.Query) (*report.Table, error) {
	item, parts := report.Column{Name: "item", Label: "Item", Type: report.Text, Key: true}, favoriteParts(q)
	if q.Text("list") == "items" {
		return q.SelectPage(ctx, q.Columns([]report.Column{item},
			report.Column{Name: "fans", Label: "Favourite of", Type: report.Integer,
				Help: "Users who have the item among their best."},
			report.Column{Name: "users", Label: "Users", Type: report.Integer, Help: "Users who gave the item any value."},
			report.Column{Name: "score", Label: "Score", Type: report.Number,
				Help: "Sum of the values of all events with the item."}),
			q.Plan.SQL("SELECT item $by, countIf(is_best) AS fans, count(), sum(score) AS total FROM ($scores) GROUP BY item $by", parts),
			"fans DESC, total DESC, item $by_order")
	}
	return q.SelectPage(ctx, q.Columns([]report.Column{report.UserColumn, item},
		report.Column{Name: "score", Label: "Score", Type: report.Number,
			Help: "Sum of the values of the user's events with the item."}),
		q.Plan.SQL(`
			SELECT name, item $by, score FROM (SELECT * FROM ($scores) WHERE is_best) AS best
			JOIN (SELECT user, any(user_id) AS name FROM $events GROUP BY user) AS names USING user`, parts),
		"name $by_order, score DESC, item")
}
