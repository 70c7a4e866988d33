package attribution

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// NeedsEvent is the note for a project in which nothing is a conversion by default.
const NeedsEvent = "The project has no orders, and no event with a value. Choose the event that is a conversion."

type touch = stream.Event[plan.Marked]

// journeys are a range's conversions, and the way to the touches before them.
type journeys struct {
	p        *plan.Plan
	lookback time.Duration
	// conversions are sorted by user, currency and time, and starts finds a user's first.
	conversions []plan.Conversion
	starts      map[uint64]int
	currencies  []string
	// usualCurrency is the project's, and may be empty.
	usualCurrency string
	// values numbers the values of touches.
	values *plan.Groups
}

func readJourneys(ctx context.Context, q *report.Query) (*journeys, error) {
	if len(q.Plan.By) == 0 {
		return nil, query.Invalid("by", "needs a field, such as prop.utm_campaign")
	}
	j := &journeys{p: q.Plan, lookback: q.Duration("lookback"), starts: map[uint64]int{}, values: q.Plan.NewGroups()}
	written, err := j.readConversions(ctx, q)
	if err != nil {
		return nil, err
	}
	j.nameCurrencies(written, strings.ToUpper(q.Text("currency")))
	slices.SortFunc(j.conversions, func(a, b plan.Conversion) int {
		if a.User != b.User {
			return cmp.Compare(a.User, b.User)
		}
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Time, b.Time))
	})
	for i, c := range slices.Backward(j.conversions) {
		j.starts[c.User] = i
	}
	return j, nil
}

func (j *journeys) firstDay() calendar.Day {
	return max(calendar.DayOf(j.p.From.Start(j.p.Project.Location).Add(-j.lookback)), 0)
}

func (j *journeys) readConversions(ctx context.Context, q *report.Query) (currencies []string, _ error) {
	shop, err := j.p.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	j.usualCurrency = shop.Currency
	if !q.Given("event") {
		j.conversions, currencies, err = j.p.OrderConversions(ctx, shop, j.firstDay(), q.Text("orders") == "kept")
		return currencies, err
	}
	currency, err := j.p.OptionalField(ctx, query.PropertyPrefix+"currency")
	if err == nil {
		j.conversions, currencies, err = j.p.EventConversions(ctx, q.Events("event"), currency)
	}
	return currencies, err
}

// nameCurrencies gives each currency one number, however it was written, and keeps the wanted one if there is one.
func (j *journeys) nameCurrencies(written []string, wanted string) {
	var names stream.Dictionary
	for i := range written {
		written[i] = cmp.Or(strings.ToUpper(strings.TrimSpace(written[i])), j.usualCurrency)
	}
	j.conversions = slices.DeleteFunc(j.conversions, func(c plan.Conversion) bool {
		return wanted != "" && written[c.Currency] != wanted
	})
	for i, c := range j.conversions {
		j.conversions[i].Currency = names.Code(written[c.Currency])
	}
	j.currencies = names.Values
}

// walk calls visit with each user's conversions of one currency, and all of the user's touches. Calls with one worker
// never overlap.
func (j *journeys) walk(ctx context.Context, visit func(worker int, conversions []plan.Conversion, touches []touch)) error {
	visited := make([]bool, len(j.conversions))
	visitUser := func(worker, start int, touches []touch) {
		visited[start] = true
		for user := j.conversions[start].User; start < len(j.conversions) && j.conversions[start].User == user; {
			end := j.endOfCurrency(start)
			visit(worker, j.conversions[start:end], touches)
			start = end
		}
	}
	timelines := plan.Timelines{Marks: []*query.EventSelector{{}}, Needed: 1, Groups: j.values, Passive: true}
	for user := range j.starts {
		timelines.Only = append(timelines.Only, user)
	}
	if timelines.Only == nil {
		return nil
	}
	isTouch := plan.HasValue(j.p.By[0])
	err := j.p.Days(j.firstDay(), j.p.To).Filtered(query.Filters{isTouch}).Walk(ctx, timelines,
		func(worker int, touches []touch) { visitUser(worker, j.starts[touches[0].User], touches) })
	for _, start := range j.starts {
		if !visited[start] {
			visitUser(0, start, nil)
		}
	}
	return err
}

func (j *journeys) endOfCurrency(start int) int {
	end, own := start, j.conversions[start]
	for end < len(j.conversions) && j.conversions[end].User == own.User && j.conversions[end].Currency == own.Currency {
		end++
	}
	return end
}

// valueOf names a group of touches. A list is one value, or its conversions would count several times.
func (j *journeys) valueOf(group uint32) string {
	if group == untouched {
		return ""
	}
	return strings.Join(plan.ElementsOf(j.values.Texts(group)[0]), ", ")
}

func people(ctx context.Context, q *report.Query, count *report.Count) ([]uint64, error) {
	j, err := readJourneys(ctx, q)
	if err != nil {
		return nil, err
	}
	model := slices.Index(Models, cmp.Or(strings.TrimPrefix(count.Column[len("conversions"):], "_"), q.Text("model")))
	if model < 0 { // every model credits every conversion
		model = linear
	}
	value, oneValue := count.Text(count.ByKey(q.Plan.By[0]))
	currency, oneCurrency := count.Text("currency")
	found, sharers := make([][]uint64, stream.Workers), make([]sharer, stream.Workers)
	err = j.walk(ctx, func(worker int, conversions []plan.Conversion, touches []touch) {
		if conversions[0].User == 0 || oneCurrency && j.currencies[conversions[0].Currency] != currency {
			return
		}
		sharers[worker].share(conversions, touches, j.lookback.Milliseconds(), func(group uint32, got *credits) {
			if got[model].conversions.isPositive() && (!oneValue || j.valueOf(group) == value) {
				found[worker] = append(found[worker], conversions[0].User)
			}
		})
	})
	return slices.Concat(found...), err
}
