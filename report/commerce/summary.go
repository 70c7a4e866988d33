package commerce

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/clickhouse"
)

// Window is one of the spans over which a summary gives each measure. Its suffix follows the measure's name.
type Window struct {
	Suffix, Label string
	// Days is 0 for all time.
	Days calendar.Day
}

// Windows lists them.
var Windows = []Window{{"_1d", "1 day", 1}, {"_7d", "7 days", 7}, {"_30d", "30 days", 30}, {"_all", "all time", 0}}

// Summary has a row for each user, visitor, SKU, coupon, activity or area.
var Summary = report.Report{
	Name: "summary", Title: "Entity summaries",
	Summary: "Everything about each user, visitor, SKU, coupon, activity or area: by day, or over 1, 7 and 30 days and all time.",
	Params: withRange(report.FilterBy, summaryInterval(), report.Param{
		Name: "subject", Label: "Subject", Kind: report.ChoiceParam, Default: subjectNames[0], Choices: subjectNames,
		Help: "What each row is about.",
	}),
	Fields: func(values url.Values) plan.FieldSet {
		return plan.FieldSet{Listed: subjects[cmp.Or(values.Get("subject"), subjectNames[0])].shown(), Segments: true}
	},
	Run: runner(summary).answer, People: summaryCounts(),
}

func summaryInterval() report.Param {
	interval := whole
	interval.Help = "none gives totals over 1, 7 and 30 days and since the start, all ending on the range's last day. " +
		"Any other gives each period of the range."
	return interval
}

// shown pairs the columns that say what a row is about with their SQL in the summary's outer query.
func (s subject) shown() (fields query.Fields) {
	for i, key := range s.keys {
		key.Source = fmt.Sprint("k", i)
		fields = append(fields, key)
	}
	if s.label.Name != "" {
		return append(fields, field(s.label.Name, s.label.Label, query.Text, "name"))
	}
	if s.names != nil {
		fields[0].Source = "name"
	}
	return fields
}

// measuresFor settles the range, and returns the measures with their windows if they have any.
func (s subject) measuresFor(q *shopQuery) []measure {
	q.Plan.By = s.keys
	measures := q.countingFirstLines(s.measures)
	if q.Plan.Interval == query.Whole {
		q.Plan.From, measures = 0, overWindows(measures, q.Plan.To)
	}
	return measures
}

// subject adds the currency to the keys where money must be kept apart.
func (q *shopQuery) subject() (s subject, shown query.Fields, err error) {
	// Filters pick among the finished rows, but segments among the facts that go into them.
	err = q.takeSegments()
	s = subjects[q.Text("subject")]
	shown = s.shown()
	if q.hasCurrencies() && slices.ContainsFunc(s.measures,
		func(m measure) bool { return m.source != nil && m.source.Priced }) {
		shown = append(shown, field("currency", "Currency", query.Text, fmt.Sprint("k", len(s.keys))))
		s.keys = append(slices.Clone(s.keys), currencyField)
	}
	return s, shown, err
}

func summary(ctx context.Context, q *shopQuery) (*report.Table, error) {
	s, shown, err := q.subject()
	if err != nil {
		return nil, err
	}
	measures, lead := s.measuresFor(q), s.lead
	if q.Plan.Interval == query.Whole {
		lead += "_all"
	}
	order := fmt.Sprintf("m_%s DESC, rank, %s", lead, strings.Join(keyNames(len(s.keys)), ", "))
	if q.Plan.Interval != query.Whole {
		period := fmt.Sprint("k", len(s.keys))
		shown, order = slices.Concat(query.Fields{field("period", "Period", query.Type(report.Date), period)}, shown),
			period+", "+order
	}
	if slices.ContainsFunc(measures, func(m measure) bool { return m.Name == "sessions" || m.Name == "sessions_all" }) {
		if _, err := q.Plan.Sessions(ctx); err != nil {
			return nil, err
		}
	}
	among, err := q.leaders(ctx, s)
	if err != nil {
		return nil, err
	}
	return q.summarise(ctx, s, shown, measures, among, order)
}

func (q *shopQuery) summarise(ctx context.Context, s subject, shown query.Fields, measures []measure,
	among func(string) string, order string) (*report.Table, error) {
	parts := plan.Parts{"names": "", "tally": s.tally(q, measures, among).sql(q, false)}
	if s.names != nil {
		parts["names"] = "LEFT JOIN (" + s.names(q, among) + ") AS names ON names.id = k0"
	}
	var columns []report.Column
	var selected []string
	for _, f := range shown {
		columns, selected = append(columns, report.KeyOf(f)), append(selected, f.Source+" AS shown_"+f.Name)
	}
	for _, m := range measures {
		value := "m_" + m.Name
		if m.Type == report.Seconds {
			value += " / 1000"
		}
		columns, selected = append(columns, m.Column), append(selected, value)
	}
	parts["columns"] = strings.Join(selected, ", ")
	return q.SelectPage(ctx, columns, q.Plan.SQL("SELECT $columns, xxh3(k0) AS rank, COLUMNS('^k[0-9]') FROM ($tally) AS measured $names WHERE $filters", parts), order)
}

// overWindows gives each measure once for each window, and then the first and last days.
func overWindows(measures []measure, to calendar.Day) (all []measure) {
	for _, m := range measures {
		for _, window := range Windows {
			within := m.named(m.Name+window.Suffix, m.Label+", "+window.Label, m.Help)
			if m.part != "" {
				within.part, within.whole = m.part+window.Suffix, m.whole+window.Suffix
			} else if window.Days > 0 {
				within = within.where("day > " + (to - window.Days).SQL())
			}
			all = append(all, within)
		}
	}
	all = append(all, dayMeasures("date", "First day", "Last day", nil)...)
	if i := slices.IndexFunc(measures, func(m measure) bool { return m.Name == "orders" }); i >= 0 {
		all = append(all, dayMeasures("order", "First order", "Last order", measures[i].source)...)
	}
	return all
}

// dayMeasures are the first and last day of one source, or with nil of all.
func dayMeasures(name, first, last string, s *plan.Source) []measure {
	return []measure{
		measureOf(report.Date, s, query.Min, "day").named("first_"+name, first, ""),
		measureOf(report.Date, s, query.Max, "day").named("last_"+name, last, ""),
	}
}

// mostLeaders is the largest page for which picking its rows first pays.
const mostLeaders = 20_000

// leaders returns the condition that a key is on the requested page or before it. The lead measure alone decides
// that in the usual order, as long as enough subjects have any of it. Otherwise the condition keeps all.
func (q *shopQuery) leaders(ctx context.Context, s subject) (func(key string) string, error) {
	wanted := q.PageEnd()
	if !s.many || len(s.keys) > 1 || wanted > mostLeaders || q.Given("sort") || len(q.Plan.Filters)+len(q.segments) > 0 {
		return anyKey, nil
	}
	lead := s.measures[slices.IndexFunc(s.measures, func(m measure) bool { return m.Name == s.lead })]
	parts := plan.Parts{
		"key": s.keyOn(q, lead.source), "lead": q.Plan.Aggregate(lead.metric),
		"rows": q.Plan.Rows(lead.source), "wanted": fmt.Sprint(wanted), "first": "1",
	}
	if q.Plan.Interval != query.Whole { // pages then run period by period, so only the first period's rows are certain
		parts["first"] = "day < " + q.Plan.Shift(q.Plan.From, 1).SQL()
	}
	var ranks []uint64
	err := q.Plan.Scan(ctx, q.Plan.SQL(`
		SELECT groupArray(rank) FROM (
			SELECT xxh3($key) AS rank, $lead AS lead FROM $rows WHERE $range AND $first GROUP BY rank
			HAVING lead > 0 AND rank != xxh3('') ORDER BY lead DESC, rank LIMIT $wanted)`, parts), &ranks)
	if len(ranks) < wanted {
		return anyKey, err
	}
	list := clickhouse.NumberList(ranks)
	return func(key string) string { return "xxh3(" + key + ") IN " + list }, err
}
