package report

import (
	"context"
	"slices"
	"strconv"

	"footfall/store"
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

// sizeRow stands in for the period of the row that holds a cohort's size.
const sizeRow = -1

func retention(ctx context.Context, q *Query) (*Table, error) {
	cohortColumn := []Column{{Name: "cohort", Label: "Cohort", Type: Date, Key: true}}
	counts, err := q.Select(ctx, q.Columns(cohortColumn, Column{Type: Integer}, Column{Type: Integer}), retentionSQL(q))
	if err != nil {
		return nil, err
	}
	table := &Table{Columns: q.Columns(cohortColumn,
		Column{Name: "size", Label: "Users", Type: Integer, Help: "Users in the cohort."},
		Column{Name: "period", Label: "Period", Type: Integer, Key: true, Help: "Calendar periods since the cohort's own."},
		Column{Name: "retained", Label: "Retained", Type: Integer, Help: "Users of the cohort who came back."},
		Column{Name: "rate", Label: "Rate", Type: Rate, Help: "Retained users as a share of the cohort."},
		CompleteColumn)}
	keys := 1 + len(q.By)
	for rest := counts.Rows; len(rest) > 0; {
		key, cohort := rest[0][:keys], rest[0][0].(store.Day)
		retained := map[int64]int64{}
		for ; len(rest) > 0 && slices.CompareFunc(rest[0][:keys], key, CompareCells) == 0; rest = rest[1:] {
			retained[rest[0][keys].(int64)] = rest[0][keys+1].(int64)
		}
		size := max(retained[sizeRow], retained[0])
		for n := 0; n <= q.Int("periods") && q.Shift(cohort, n) <= q.Horizon; n++ {
			count := retained[int64(n)]
			table.Rows = append(table.Rows, slices.Concat(key, []any{size, int64(n), count, Ratio(count, size), q.Shift(cohort, n+1) <= q.Today}))
		}
		if err := CheckSize(len(table.Rows)); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// retentionSQL gives cohort, breakdown, period and count. Each member's returns are a mask in which
// bit n is period n, and members are counted by mask before the few distinct masks are taken apart.
func retentionSQL(q *Query) string {
	parts := Parts{
		"cohorts": RetentionCohorts(q), "periods": strconv.Itoa(q.Int("periods")), "cohort_number": q.NumberSQL("period"),
		"mask_type": "UInt64", "last_bit": "63", "sizes": "",
	}
	if q.Int("periods") >= 63 {
		parts["mask_type"], parts["last_bit"] = "UInt256", "255"
	}
	if q.Given("return") { // otherwise period 0 holds the whole cohort
		parts["sizes"] = q.SQL("UNION ALL SELECT period $by, toInt64("+strconv.Itoa(sizeRow)+"), count() FROM ($cohorts) GROUP BY period $by", parts)
	}
	parts["all_bits"] = q.SQL("bitShiftRight(bitNot(to$mask_type(0)), toUInt16($last_bit - $periods))", parts)
	parts["returns"] = returnMasks(q)
	// A word holds 64 periods of one user, and no two words share a bit, so they need no regrouping.
	parts["mask"] = q.SQL(`bitAnd($all_bits, if(word * 64 >= number,
		bitShiftLeft(to$mask_type(bits), toUInt16(abs(word * 64 - number))),
		bitShiftRight(to$mask_type(bits), toUInt16(abs(word * 64 - number)))))`, parts)
	if q.Text("mode") == "on_or_after" {
		parts["returns"] = q.SQL("SELECT user, max(word * 64 + arrayMax(bitPositionsToArray(bits))) AS last FROM ($returns) GROUP BY user", parts)
		parts["mask"] = q.SQL("bitShiftRight($all_bits, toUInt16(least(greatest(number + $periods - last, 0), $periods + 1)))", parts)
	}
	return q.SQL(`
		SELECT * FROM (
			SELECT period $by, toInt64(arrayJoin(bitPositionsToArray(mask))) AS n, sum(users)
			FROM (
				SELECT period $by, $mask AS mask, count() AS users
				FROM ($returns) AS returns JOIN (SELECT *, $cohort_number AS number FROM ($cohorts)) AS cohorts USING user
				GROUP BY period $by, mask
			) GROUP BY period $by, n
			$sizes
		) ORDER BY period $by`, parts)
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
func returnMasks(q *Query) string {
	last := min(q.Shift(q.To, q.Int("periods")+1)-1, q.Today+1)
	if q.Text("mode") == "on_or_after" {
		last = q.Today + 1
	}
	parts := Parts{"last": last.SQL(), "number": q.NumberSQL("day"), "source": "user_days", "condition": "1"}
	if q.Given("return") {
		parts["source"], parts["condition"] = "events", q.OneOf("event", q.List("return"))
	} else if q.Interval == Daily {
		return q.SQL("SELECT user, word, bits FROM day_masks FINAL WHERE word BETWEEN intDiv(toUInt16($from), 64) AND intDiv(toUInt16($last), 64)", parts)
	}
	return q.SQL(`
		SELECT user, intDiv($number, 64) AS word, groupBitOr(bitShiftLeft(toUInt64(1), toUInt8($number % 64))) AS bits
		FROM $source WHERE day BETWEEN $from AND $last AND $condition GROUP BY user, word`, parts)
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
