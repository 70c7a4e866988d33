package users

import (
	"context"
	"strconv"

	"footfall/query/plan"
	"footfall/report"
)

// retentionPeople takes, of several cohorts, those for which the period is complete, as their average does.
func retentionPeople(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	p := c.Within(q.Plan, "cohort")
	cohorts := ParseCohorts(q.Using(p))
	if c.Column == "size" {
		c.Key("period")
		return c.UsersOf(ctx, p, cohorts.Members(), "1")
	}
	period := c.Number("period", 0, cohorts.Periods)
	parts := plan.Parts{
		"members": cohorts.Members(), "returns": cohorts.returns(), "sign": "=", "counted": "1",
		"number": p.NumberSQL("period"), "later": strconv.Itoa(period),
	}
	if cohorts.OnOrAfter {
		parts["sign"] = ">="
	}
	if len(p.Periods()) > 1 {
		parts["counted"] = "period < " + p.Shift(cohorts.Running(), -period).SQL()
	}
	rows := p.SQL(`
		SELECT * FROM (SELECT user, word, bits FROM ($returns)) AS returned JOIN ($members) AS members USING user`, parts)
	return c.UsersOf(ctx, p, rows, p.SQL(
		"$counted AND arrayExists(bit -> word * 64 + bit $sign $number + $later, bitPositionsToArray(bits))", parts))
}
