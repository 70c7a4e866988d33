package why

import (
	"math"
	"slices"

	"footfall/report"
	"footfall/report/why/cause"
)

type explanation struct {
	cells
	metric    Metric
	q, before *report.Query
	isVersion []bool
}

func (w explanation) isTrend() bool { return w.metric.Name == Trend }

// splitsEffects is true where each effect is shown as that of a group's share and that of its own ratio.
func (w explanation) splitsEffects() bool { return w.isTrend() && w.metric.isRatio }

func (w explanation) value(tally cause.Tally) any {
	if !w.metric.isRatio {
		return w.cell(tally.Size, 0)
	} else if tally.Size == 0 {
		return nil
	}
	return w.cell(tally.Rate(), 0)
}

// cell is a number in the metric's type, which was worked out from others of some size.
func (w explanation) cell(number, size float64) any {
	switch w.metric.Column.Type {
	case report.Integer:
		return int64(math.Round(number))
	case report.Number:
		return tidy(number, size)
	}
	return number
}

// usersOf counts the users of some cells, before and now.
func (w explanation) usersOf(test func(values []string) bool) (before, now int64) {
	if sum := cause.Sum(w.shown, test); !w.isTrend() {
		return int64(sum.Before.Size), int64(sum.Now.Size)
	}
	count := func(period int) int64 {
		var users []uint64
		for i, cell := range w.shown {
			if test(cell.Values) {
				users = append(users, w.users[i][period]...)
			}
		}
		slices.Sort(users)
		return int64(len(slices.Compact(users)))
	}
	return count(0), count(1)
}

func (w explanation) change(pair cause.Pair) float64 {
	return report.Float(w.value(pair.Now)) - report.Float(w.value(pair.Before))
}
