package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"footfall/query"
	"footfall/store/property/layout"
)

// series is some metrics in SQL, ready to be grouped by period and by the breakdown.
type series struct {
	// rows has the clock, the breakdown's aliases, and what the amounts aggregate.
	rows    string
	amounts []string
}

// passes shares out metrics among as few readings as their tables allow.
func (p *Plan) passes(metrics []*query.Metric, cumulative bool) (passes [][]*query.Metric) {
	places := map[string]int{}
	for i, metric := range metrics {
		table := p.sumsFor(*metric)
		isInViews := metric.Measure.Unit == query.Users && !metric.FirstTime &&
			append(p.Fields(), metric.Events.Conditions().Fields()...).AllDimensions()
		if isInViews || p.standsAlone(metric, cumulative) {
			table = fmt.Sprint("alone ", i)
		}
		if _, begun := places[table]; !begun {
			places[table], passes = len(passes), append(passes, nil)
		}
		passes[places[table]] = append(passes[places[table]], metric)
	}
	return passes
}

// standsAlone is true of a metric that needs rows of its own.
func (p *Plan) standsAlone(metric *query.Metric, cumulative bool) bool {
	return metric.Measure.Unit == query.Sessions || p.countsTimes() || cumulative && isDistinct(metric)
}

// series plans the metrics of one pass.
func (p *Plan) series(ctx context.Context, metrics []*query.Metric, cumulative bool) (series, error) {
	switch first := metrics[0]; {
	case p.standsAlone(first, cumulative):
		rows, err := p.MetricRows(ctx, *first)
		if cumulative && isDistinct(first) { // each row of firstPeriods is one
			return series{rows, []string{"count()"}}, err
		}
		return series{rows, []string{newCall(*first, "measured", "").whole()}}, err
	case p.sumsFor(*first) != "":
		return p.fromDailySums(metrics...), nil
	}
	return p.measured(metrics), nil
}

// MetricRows is SQL for the clock, user, what a metric aggregates as measured, and the breakdown's aliases.
func (p *Plan) MetricRows(ctx context.Context, metric query.Metric) (string, error) {
	selector := p.chosenBy(metric)
	switch {
	case metric.Measure.Unit == query.Sessions:
		sessions, err := p.Sessions(ctx)
		if err != nil {
			return "", err
		}
		return sessions.ofEvents(selector.Where(p.counted()...)), nil
	case p.countsTimes():
		return p.withTimes(selector), nil
	}
	argument := cmp.Or(p.argument(metric), "1")
	if metric.Measure.Unit == query.Users {
		argument = p.who()
	}
	columns := p.SQL("$clock, user, $argument AS measured", Parts{"argument": argument})
	return p.Events(p.detailFor(metric), selector, columns, fieldsMeasured(&metric)...), nil
}

// IsMeasured is the condition that one of MetricRows adds to its metric.
func IsMeasured(metric *query.Metric) string {
	if metric.Measure.Aggregate == query.DistinctValues && metric.Field.Type == query.List {
		return "notEmpty(measured)"
	}
	return "measured IS NOT NULL"
}

// chosenBy selects a metric's events.
func (p *Plan) chosenBy(metric query.Metric) query.EventSelector {
	if !metric.FirstTime {
		return metric.Events
	}
	ever := p.Days(0, p.To).Filtered(nil).GroupedBy().Events(EachEvent, p.active(metric.Events), "day, user, precedence")
	return metric.Events.Where(query.Holds(p.SQL(`cityHash64($who, precedence) IN (
		SELECT cityHash64(user, max(precedence)) FROM ($ever) WHERE user != 0 GROUP BY user HAVING min(day) >= $from)`,
		Parts{"ever": ever, "who": p.who()})))
}

func (p *Plan) detailFor(metric query.Metric) Detail {
	switch {
	case metric.Measure.Unit != query.Users || metric.FirstTime:
		return EachEvent
	case p.Interval == query.Hourly:
		return UserHours
	}
	return UserDays
}

func fieldsMeasured(metrics ...*query.Metric) (fields query.Fields) {
	for _, metric := range metrics {
		if metric.Measure.NeedsField() {
			fields = append(fields, metric.Field)
		}
	}
	return fields
}

// asActivity narrows the events of a metric of users as Events does for the details below EachEvent.
func (p *Plan) asActivity(selector query.EventSelector) query.EventSelector {
	if p.By.Has(query.EventField.Name) || p.namesPassive(p.Filters) {
		return selector
	}
	return p.active(selector)
}

func (p *Plan) countsTimes() bool { return p.By.Has(query.TimesField.Name) }

// withTimes has a row for each user, period and group, in which the breakdown's times counts their events.
func (p *Plan) withTimes(selector query.EventSelector) string {
	at := slices.IndexFunc(p.By, func(f query.Field) bool { return f.Name == query.TimesField.Name })
	others := slices.Clone(p.By)
	others[at] = query.Field{Source: "0"}
	return p.SQL(`
		SELECT * REPLACE ($times AS $alias), first_day AS day, first_hour AS hour, user AS measured FROM (
			SELECT user $by, count() AS times, min(day) AS first_day, min(hour) AS first_hour
			FROM ($events) WHERE user != 0 GROUP BY user, $period $by)`, Parts{
		"times": p.Group(p.By[at]), "alias": Alias(at),
		"events": p.GroupedBy(others...).Events(EachEvent, p.asActivity(selector), "day, hour, user"),
	})
}

// measured plans metrics that read the events one by one.
func (p *Plan) measured(metrics []*query.Metric) (s series) {
	detail, columns, uses := p.detailFor(*metrics[0]), p.SQL("$clock", nil), fieldsMeasured(metrics...)
	if len(metrics) > 1 {
		detail = EachEvent
	}
	if slices.ContainsFunc(metrics, func(m *query.Metric) bool { return m.Measure.Unit == query.Users }) {
		columns += ", user"
	}
	selectors, calls := make([]query.EventSelector, len(metrics)), make([]call, len(metrics))
	var selected []string
	column := func(sql string) string { // one name for equal values, so that calls can share them
		if !slices.Contains(selected, sql) {
			columns, selected = fmt.Sprintf("%s, %s AS measured%d", columns, sql, len(selected)), append(selected, sql)
		}
		return fmt.Sprint("measured", slices.Index(selected, sql))
	}
	for i, metric := range metrics {
		argument, condition := p.argument(*metric), ""
		if metric.Measure.NeedsField() {
			argument = column(argument)
		}
		if selectors[i] = p.chosenBy(*metric); metric.Measure.Unit == query.Users && detail == EachEvent {
			selectors[i] = p.asActivity(selectors[i])
		}
		if filters := selectors[i].Conditions(); len(metrics) > 1 && len(filters) > 0 {
			condition, uses = column(p.Where(filters)), append(uses, filters.Fields()...)
		}
		calls[i] = newCall(*metric, argument, condition)
	}
	sharePercentiles(calls)
	for _, c := range calls {
		s.amounts = append(s.amounts, c.whole())
	}
	if !slices.ContainsFunc(p.By, p.isCostlyToGroup) {
		s.rows = p.Events(detail, query.Union(selectors...), columns, uses...)
		return s
	}
	stored := p.storedKeys()
	rows := p.GroupedBy().Events(detail, query.Union(selectors...), columns+stored.values, append(uses, p.By...)...)
	parts := Parts{"rows": rows, "groups": stored.groups, "names": stored.names, "when": "start AS day"}
	if p.Interval == query.Hourly {
		parts["when"] = "toDate(intDiv(start, 24)) AS day, start % 24 AS hour"
	}
	for i, c := range calls {
		state := fmt.Sprint("state", i)
		parts["states"], parts["kept"] = parts["states"]+", "+c.state()+" AS "+state, parts["kept"]+", "+state
		s.amounts[i] = c.merged(state)
	}
	s.rows = p.SQL(`
		SELECT $when $kept $groups FROM (SELECT $period AS start $states $names FROM ($rows) GROUP BY start $names)`, parts)
	return s
}

// isCostlyToGroup is true where a key takes work for each row. The rows are then first aggregated by their values
// as they are stored, so that lists are taken apart, and numbers written alike, once for each distinct value.
func (p *Plan) isCostlyToGroup(f query.Field) bool {
	_, isHistogram := p.binnedNumber(f)
	return isHistogram || f.Origin == query.Property && (f.Type == query.List || f.Type == query.Number)
}

// binnedNumber finds the property of plain numbers that a histogram is about. With periods or a further breakdown,
// there would be too many groups of its values to gain by them.
func (p *Plan) binnedNumber(f query.Field) (number query.Field, found bool) {
	if f.Type != query.Bin || len(f.Computation.Fallback) != 1 || p.Interval != query.Whole || len(p.By) > 1 {
		return number, false
	}
	number = f.Computation.Fallback[0]
	numbers, rest := p.decimals(number)
	return number, number.Origin == query.Property && numbers != "" && rest == ""
}

// storedKeys reads the breakdown in two steps. All three lists have a comma in front.
type storedKeys struct {
	// values selects what is stored under the names, and groups makes the breakdown's aliases of those.
	values, names, groups string
}

func (p *Plan) storedKeys() (keys storedKeys) {
	outer, count := p.With(func(outer *Plan) { outer.aliases = map[string]layout.Column{} }), 0
	read := func(sql string) string {
		count++
		name := fmt.Sprint("stored", count)
		keys.values, keys.names = keys.values+", "+sql+" AS "+name, keys.names+", "+name
		return name
	}
	groups := p.EachBy(func(f query.Field, alias string) string {
		number, isHistogram := p.binnedNumber(f)
		switch numbers, rest := p.decimals(f); {
		case isHistogram:
			outer.aliases[number.Source] = layout.Column{Text: "''", Number: read(p.column(number).Number), AllNumbers: true}
		case !p.isCostlyToGroup(f):
			return p.elements(f, read(p.key(f))) + " AS " + alias
		case numbers == "" || f.Type != query.Number:
			outer.aliases[f.Source] = layout.Column{Text: read(p.Value(f))}
		case rest == "":
			outer.aliases[f.Source] = layout.Column{Number: read(numbers), AllNumbers: true}
		default:
			outer.aliases[f.Source] = layout.Column{Number: read(numbers), Text: read(rest)}
		}
		return outer.Group(f) + " AS " + alias
	})
	keys.groups = groups
	return keys
}
