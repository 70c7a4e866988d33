package report

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"
)

func init() {
	Register(Report{
		Name: "retention", Title: "Retention", Group: Users, Position: 20,
		Summary: "Of the users who started in a period, how many came back in each period after it.",
		Params: Shared(IntervalParam(Daily),
			Param{
				Name: "kind", Label: "Cohort", Kind: ChoiceParam, Default: "new", Choices: []string{"new", "active"},
				Help: "With new, only a first start event ever makes a member. With active, any start event in the period does.",
			},
			Param{Name: "periods", Label: "Periods", Kind: IntegerParam, Default: "7", Max: 255, Help: "How many periods to follow each cohort."},
			Param{
				Name: "mode", Label: "Returned", Kind: ChoiceParam, Default: "on", Choices: []string{"on", "on_or_after"},
				Help: "Whether a user must return in exactly that period, or in it or any later one.",
			},
			Param{Name: "start", Label: "Start event", Kind: EventParam, Help: "The event that puts a user in a cohort. Any by default."},
			Param{Name: "return", Label: "Return event", Kind: EventParam, Help: "The event that counts as coming back. Any by default."}),
		Run:    retention,
		People: People{Counts: map[string]string{"size": "In the cohort", "retained": "Retained"}, Find: retentionPeople},
	})
}

func retention(ctx context.Context, q *Query) (*Table, error) {
	t := newRetentionTally(q)
	if err := t.read(ctx); err != nil {
		return nil, err
	}
	table := &Table{Columns: q.Columns([]Column{{Name: "cohort", Label: "Cohort", Type: Date, Key: true}},
		Column{Name: "size", Label: "Users", Type: Integer, Help: "Users in the cohort."},
		Column{Name: "period", Label: "Period", Type: Integer, Key: true, Help: "Calendar periods since the cohort's own."},
		Column{Name: "retained", Label: "Retained", Type: Integer, Help: "Users of the cohort who came back."},
		Column{Name: "rate", Label: "Rate", Type: Rate, Help: "Retained users as a share of the cohort."},
		CompleteColumn)}
	for _, cohort := range t.cohorts.sorted(nil) {
		start, key := t.cohorts.period(cohort), t.cohorts.key(cohort)
		size, retained := t.totals(cohort)
		for n, count := range retained {
			table.Rows = append(table.Rows, slices.Concat(key, []any{size, int64(n), count, Ratio(count, size), q.Shift(start, n+1) <= q.Today}))
		}
	}
	return table, nil
}

// RetentionCohorts is SQL for the members of a retention query's cohorts, in the shape of Earliest.
func RetentionCohorts(q *Query) string {
	start := ""
	if q.Given("start") {
		start = q.OneOf("event", q.List("start"))
	}
	if q.Text("kind") == "new" {
		return q.Newcomers(start)
	}
	return q.Earliest(start)
}

// returnMasks is SQL for user, word and bits, where bit n of a word stands for period number 64 * word + n.
// A user's word may come in several rows.
func returnMasks(q *Query) string {
	last := min(q.Shift(q.To, q.Int("periods")+1)-1, q.Today+1)
	if q.Text("mode") == "on_or_after" {
		last = q.Today + 1
	}
	parts := Parts{"last": last.SQL(), "number": q.NumberSQL("day"), "source": "user_days"}
	if q.Given("return") {
		later := q.With(func(later *Query) { later.To, later.cutoff = last, time.Time{} })
		parts["source"] = "(" + later.listedEvents("day, user", q.namedEvents("return")) + ")"
	} else if q.Interval == Daily {
		return q.SQL(`
			SELECT user, word, bits FROM day_masks
			WHERE word BETWEEN $first_word AND $last_word AND (word > $first_word OR bits >= $first_bit)
			SETTINGS optimize_move_to_prewhere = 0`, Parts{
			"first_word": fmt.Sprint(int(q.From) / 64), "last_word": fmt.Sprint(int(last) / 64), "first_bit": fmt.Sprint(uint64(1) << (q.From & 63)),
		})
	}
	return q.SQL(`
		SELECT user, intDiv($number, 64) AS word, bitShiftLeft(toUInt64(1), toUInt8($number % 64)) AS bits
		FROM $source WHERE day BETWEEN $from AND $last`, parts)
}

func retentionPeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	q = c.within(q, "cohort")
	if c.Column == "size" {
		c.key("period")
		return c.usersOf(ctx, q, RetentionCohorts(q), "1")
	}
	if len(q.Periods()) > 1 {
		return nil, Invalid("at", "needs cohort")
	}
	sign := "="
	if q.Text("mode") == "on_or_after" {
		sign = ">="
	}
	return c.usersOf(ctx, q, RetentionCohorts(q), q.SQL(
		"user IN (SELECT user FROM ($returns) WHERE arrayExists(bit -> word * 64 + bit $sign $number, bitPositionsToArray(bits)))",
		Parts{"returns": returnMasks(q), "sign": sign, "number": strconv.Itoa(q.Number(q.From) + c.number("period", 0, q.Int("periods")))}))
}
