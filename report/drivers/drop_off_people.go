package drivers

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

func dropOffPeople(ctx context.Context, q *report.Query, count *report.Count) (users []uint64, _ error) {
	g, err := readGap(ctx, q)
	if err != nil {
		return nil, err
	}
	kind, _ := count.Text("kind")
	field, _ := count.Text("field")
	value, _ := count.Text("value")
	count.Key("at_least") // which only an action has a use for
	switch kind {
	case "":
		for _, passage := range g.Passages {
			users = append(users, passage.User)
		}
	case Action:
		reaches := reaching(count, func(group uint32) bool {
			ownField, ownValue := g.action(group)
			return ownField == field && ownValue == value
		})
		users, err = g.whoStayed(ctx, func(worker int, s stay) bool { return reaches(worker, s.watched) })
	case Path:
		users, err = g.whoStayed(ctx, func(_ int, s stay) bool { return g.pathText(pathOf(s.whole)) == value })
	case Value:
		users, err = g.whoArrivedWith(ctx, field, value)
	default:
		err = query.Invalid("at", "%q is not one of %s", kind, "action, value, path")
	}
	wentOn := count.Column == "went_on"
	return slices.DeleteFunc(users, func(user uint64) bool { return g.passageOf(user).WentOn != wentOn }), err
}

func (g *gap) whoStayed(ctx context.Context, test func(worker int, s stay) bool) ([]uint64, error) {
	found := make([][]uint64, stream.Workers)
	err := g.walk(ctx, func(worker int, s stay) {
		if test(worker, s) {
			found[worker] = append(found[worker], s.User)
		}
	})
	return slices.Concat(found...), err
}

func (g *gap) whoArrivedWith(ctx context.Context, name, value string) (found []uint64, _ error) {
	field, err := g.Plan.Field(ctx, plan.EventFields, name)
	if err != nil {
		return nil, report.Blame("at", err)
	}
	err = g.arrivals(ctx, query.Fields{field}, func(users []uint64, columns []*stream.Text) {
		for row, code := range columns[0].Codes {
			if slices.Contains(plan.ElementsOf(columns[0].Dictionary.Values[code]), value) {
				found = append(found, users[row])
			}
		}
	})
	return found, err
}
