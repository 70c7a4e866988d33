package report

import (
	"context"
	"strconv"
)

func init() {
	Register(Report{
		Name: "favorites", Title: "Favourites", Group: Behaviour, Position: 80,
		Summary: "Each user's best items, by the sum of the values of their events with that item.",
		Params: Shared(
			Param{Name: "top", Label: "Best per user", Kind: IntegerParam, Default: "1", Max: 10_000, Help: "How many items to list for each user, ties included. 0 lists all."},
			Param{Name: "list", Label: "List", Kind: ChoiceParam, Default: "users", Choices: []string{"users", "items"}, Help: "Each user's favourites, or the items ranked by whose favourite they are."}),
		Run:    favorites,
		People: People{Counts: map[string]string{"fans": "Favourite of", "users": "Users"}, Find: fans},
	})
}

// favoriteParts has, as scores, SQL for each user's items.
func favoriteParts(q *Query) Parts {
	parts := Parts{"top": q.Text("top"), "events": q.SQL("events WHERE $range AND $filters AND value IS NOT NULL AND item != '' AND user != 0", nil)}
	if q.Text("list") == "users" && !q.Given("sort") {
		// Every user has a row, so a page needs the scores of no more users than it has rows.
		parts["most"] = strconv.Itoa(q.Int("offset") + q.Int("limit") + 1)
		parts["events"] = q.SQL("$events AND user IN (SELECT user FROM $events GROUP BY user ORDER BY any(user_id) LIMIT $most)", parts)
	}
	// Each user's own few scores are sorted, where a window function would sort all of them together.
	parts["users"] = q.SQL(`
		SELECT user $by, groupArray(item) AS items, groupArray(total) AS scores,
			arrayReverseSort(scores)[if($top BETWEEN 1 AND length(scores), $top, -1)] AS lowest
		FROM (SELECT user, item $by_values, sum(assumeNotNull(value)) AS total FROM $events GROUP BY user, item $by)
		GROUP BY user $by`, parts)
	parts["scores"] = q.SQL("SELECT user, item $by, score, score >= lowest AS is_best FROM ($users) ARRAY JOIN items AS item, scores AS score", parts)
	return parts
}

func fans(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	condition := c.is(q, "item", "item")
	if c.Column == "fans" {
		condition += " AND is_best"
	}
	return c.usersOf(ctx, q, favoriteParts(q)["scores"], condition)
}

func favorites(ctx context.Context, q *Query) (*Table, error) {
	item, parts := Column{Name: "item", Label: "Item", Type: Text, Key: true}, favoriteParts(q)
	if q.Text("list") == "items" {
		return q.SelectPage(ctx, q.Columns([]Column{item},
			Column{Name: "fans", Label: "Favourite of", Type: Integer, Help: "Users who have the item among their best."},
			Column{Name: "users", Label: "Users", Type: Integer, Help: "Users who gave the item any value."},
			Column{Name: "score", Label: "Score", Type: Number, Help: "Sum of the values of all events with the item."}),
			q.SQL("SELECT item $by, countIf(is_best) AS fans, count(), sum(score) AS total FROM ($scores) GROUP BY item $by", parts),
			q.SQL("fans DESC, total DESC, item $by", nil))
	}
	return q.SelectPage(ctx, q.Columns([]Column{userColumn, item},
		Column{Name: "score", Label: "Score", Type: Number, Help: "Sum of the values of the user's events with the item."}),
		q.SQL(`
			SELECT name, item $by, score FROM (SELECT * FROM ($scores) WHERE is_best) AS best
			JOIN (SELECT user, any(user_id) AS name FROM $events GROUP BY user) AS names USING user`, parts),
		q.SQL("name $by, score DESC, item", nil))
}
