package users

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/clickhouse"
)

// Cube counts users for every combination of some dimensions, with ClickHouse's WITH CUBE.
var Cube = report.Report{
	Name: "cube", Title: "Dimension cube",
	Summary: "Users for every combination of the chosen dimensions, each user counted under their earliest event.",
	Params: report.Shared(report.IntervalParam(query.Daily),
		report.Param{
			Name: "metric", Label: "Count", Kind: report.ChoiceParam, Default: "active",
			Choices: []string{"active", "new", "retained"},
			Help:    "Retained users were new in the period before and are active in this one.",
		},
		report.Param{
			Name: "dims", Label: "Dimensions", Kind: report.FieldsParam, Default: "os,city,channel,version", Max: 6,
			Help: "Up to six fields to combine.",
		},
		report.Param{
			Name: "mask", Label: "Combination", Kind: report.TextParam,
			Help: "Keep one combination: a digit for each dimension, 1 where it is split. Commas separate several.",
		}),
	Run:    cube,
	People: report.People{Counts: map[string]string{"users": "Users"}, Find: cubePeople},
}

var cubeUsersColumn = report.Column{
	Name: "users", Label: "Users", Type: report.Integer,
	Help: "Each user counts once in a combination, under their earliest event of the period.",
}

// cube reads ever more of the first periods, since rows come in the order of their periods and a few often fill a page.
func cube(ctx context.Context, q *report.Query) (*report.Table, error) {
	dims, masks, err := readCube(q)
	if err != nil {
		return nil, err
	}
	p := q.Plan.GroupedBy(slices.Concat(q.Plan.By, dims)...)
	q = q.Using(p)
	columns := q.Columns(
		[]report.Column{report.DayColumn, {Name: "mask", Label: "Combination", Type: report.Text, Key: true}},
		cubeUsersColumn, report.CompleteColumn)
	first := p.Shift(min(max(p.From, p.Extent.First), p.To), 0)
	for count := 1; ; count *= 8 {
		some := p.Days(first, min(p.To, p.Shift(first, count)-1))
		if q.Given("sort") || q.Streams() {
			some.To = p.To
		}
		table, err := q.SelectPage(ctx, columns, cubeSQL(some, cubeUsers(q, some), len(dims), masks),
			"day, mask, users DESC $by") // ties are too many to sort as versions or numbers
		if err != nil || some.To == p.To || len(table.Rows) > q.Int("limit") {
			return table, err
		}
	}
}

func readCube(q *report.Query) (dims query.Fields, masks []int, err error) {
	if dims = q.Fields("dims"); len(dims) == 0 {
		return nil, nil, query.Invalid("dims", "needs at least one field")
	}
	for _, dim := range dims {
		if q.Plan.By.Has(dim.Name) {
			return nil, nil, query.Invalid("by", "%s is in dims already", dim.Name)
		}
	}
	if !q.Given("mask") {
		return dims, nil, nil
	}
	for digits := range strings.SplitSeq(q.Text("mask"), ",") {
		mask, err := strconv.ParseUint(digits, 2, 32)
		if err != nil || len(digits) != len(dims) {
			return nil, nil, query.Invalid("mask", "%q is not %d digits, each 0 or 1", digits, len(dims))
		}
		masks = append(masks, int(mask))
	}
	return dims, masks, nil
}

// cubeSQL takes the last of the breakdown's fields as the dimensions.
func cubeSQL(p *plan.Plan, users string, dims int, masks []int) string {
	fixed := len(p.By) - dims
	parts := fixedKey(p.GroupedBy(p.By[:fixed]...))
	var split []string
	for i := range p.By {
		cell := fmt.Sprint("fixed.", i+2)
		if i >= fixed { // a dimension that is not split is null, which no value can be confused with
			cell, split = fmt.Sprintf("if(grouping(%s) = 0, %[1]s, NULL)", plan.Alias(i)), append(split, plan.Alias(i))
		}
		parts["cells"] += fmt.Sprintf(", %s AS cell%d", cell, i)
		parts["named"] += fmt.Sprintf(", cell%d AS %s", i, plan.Alias(i))
	}
	parts["wanted"], parts["count"] = "1", "count()"
	if masks != nil {
		parts["wanted"] = "split IN " + clickhouse.NumberList(masks)
	}
	if p.By.HasList() { // a user has a row for each element
		parts["count"] = "uniqExact(user)"
	}
	parts["users"], parts["dims"], parts["running"] = users, strings.Join(split, ", "), p.Running().SQL()
	parts["all"], parts["digits"] = strconv.Itoa(1<<dims-1), strconv.Itoa(dims)
	return p.SQL(`
		SELECT day, right(bin(split), $digits) AS mask $named, users, toBool(day < $running) FROM (
			SELECT $day AS day, toUInt8($all - grouping($dims)) AS split $cells, $count AS users
			FROM (SELECT *, $fixed AS fixed FROM ($users))
			GROUP BY $key $dims WITH CUBE
			HAVING $is_fixed AND $wanted AND users > 0)`, parts)
}

// fixedKey makes one key of the period and a breakdown, which are always split, so that they only double
// the combinations. A single period needs none.
func fixedKey(p *plan.Plan) plan.Parts {
	parts := plan.Parts{"fixed": "period", "day": "fixed", "key": "fixed,", "is_fixed": "grouping(fixed) = 0"}
	if len(p.By) > 0 {
		parts["fixed"], parts["day"] = p.SQL("(period $by)", nil), "fixed.1"
	} else if len(p.Periods()) == 1 {
		parts["day"], parts["key"], parts["is_fixed"] = p.From.SQL(), "", "1"
	}
	return parts
}

func cubeUsers(q *report.Query, p *plan.Plan) string {
	switch q.Text("metric") {
	case "new":
		return p.Newcomers(anyEvent)
	case "retained":
		return p.SQL("SELECT * FROM ($active) WHERE ($number, user) IN (SELECT $first_number + 1, user FROM ($first_days))",
			plan.Parts{
				"active": p.Earliest(anyEvent), "first_days": p.Over(p.Shifted(-1)).FirstDays(),
				"number": p.NumberSQL("period"), "first_number": p.NumberSQL("day"),
			})
	default:
		return p.Earliest(anyEvent)
	}
}

func cubePeople(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	c.Key("mask") // the nulls say the same
	split := q.Fields("dims").Keep(func(dim query.Field) bool {
		value, _ := c.Key(c.ByKey(dim))
		return value != nil
	})
	p := c.Within(q.Plan, "day").GroupedBy(slices.Concat(q.Plan.By, split)...)
	return c.UsersOf(ctx, p, cubeUsers(q, p), "1")
}
