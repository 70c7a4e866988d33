package attribution

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

type rowKey struct{ name, currency string }

// row has what one value is credited with in one currency.
type row struct {
	rowKey
	credits
}

func (r *row) conversions(model int) float64 {
	return float64(r.credits[model].conversions.steps) / 1e6
}

func (r *row) value(model int) decimal.Decimal { return decimal.New(r.credits[model].value.steps, -2) }

// credit returns the rows of each currency together, in whole steps.
func (j *journeys) credit(ctx context.Context) ([]*row, error) {
	type part struct {
		sharer
		numbers stream.Numbering
		sums    []credits
	}
	parts := make([]part, stream.Workers)
	err := j.walk(ctx, func(worker int, conversions []plan.Conversion, touches []touch) {
		own := &parts[worker]
		own.share(conversions, touches, j.lookback.Milliseconds(), func(group uint32, got *credits) {
			number := own.numbers.Number(stream.PairOf(group, conversions[0].Currency))
			plan.Grown(&own.sums, int(number)+1)[number].add(got)
		})
	})
	if err != nil {
		return nil, err
	}
	byKey := map[rowKey]*row{}
	for _, own := range parts {
		for number, pair := range own.numbers.Pairs {
			key := rowKey{j.valueOf(pair.First()), j.currencies[pair.Second()]}
			if byKey[key] == nil {
				byKey[key] = &row{rowKey: key}
			}
			byKey[key].add(&own.sums[number])
		}
	}
	rows := slices.SortedFunc(maps.Values(byKey), func(a, b *row) int {
		return cmp.Or(cmp.Compare(a.currency, b.currency), cmp.Compare(a.name, b.name))
	})
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && rows[end].currency == rows[start].currency {
			end++
		}
		roundRows(rows[start:end])
	}
	return rows, report.CheckSize(len(rows))
}

func roundRows(rows []*row) {
	for model := range modelCount {
		var conversions, values []*quantity
		for _, r := range rows {
			if own := &r.credits[model]; own.conversions.isPositive() {
				conversions, values = append(conversions, &own.conversions), append(values, &own.value)
			}
		}
		apportion(conversions, countStep)
		apportion(values, centStep)
	}
}

// apportion rounds quantities to whole steps that add up to their rounded sum: the largest rests are rounded up.
func apportion(all []*quantity, step int64) {
	var rests int64
	for _, q := range all {
		rest := (q.rest%step + step) % step
		q.steps, q.rest, rests = q.steps+(q.rest-rest)/step, rest, rests+rest
	}
	slices.SortStableFunc(all, func(a, b *quantity) int { return cmp.Compare(b.rest, a.rest) })
	for i, q := range all {
		q.steps, q.rest = q.steps+report.OneIf(int64(i) < (rests+step/2)/step), 0
	}
}
