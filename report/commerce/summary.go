package commerce

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"footfall/calendar"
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

func init() {
	interval := report.IntervalParam(report.Whole)
	interval.Help = "none gives totals over 1, 7 and 30 days and since the start, all ending on the range's last day. Any other gives each period of the range."
	register(report.Report{
		Name: "summary", Title: "Subjects", Position: 100,
		Summary: "Everything about each user, visitor, SKU, coupon, activity or area: by day, or over 1, 7 and 30 days and all time.",
		Params: withRange(report.FilterBy, interval, report.Param{
			Name: "subject", Label: "Subject", Kind: report.ChoiceParam, Default: subjectNames[0], Choices: subjectNames, Help: "What each row is about.",
		}),
		People: summaryCounts(),
		Fields: func(values url.Values) report.FieldSet {
			return subjects[cmp.Or(values.Get("subject"), subjectNames[0])].fields()
		},
	}, report.FieldSet{}, summary)
}

// shown pairs the columns that say what a row is about with their SQL in the summary's outer query.
func (s subject) shown() (fields []report.Field) {
	for i, key := range s.keys {
		key.SQL = fmt.Sprint("k", i)
		fields = append(fields, key)
	}
	if s.label.Name != "" {
		return append(fields, field(s.label.Name, s.label.Label, report.Text, "name"))
	}
	if s.names != nil {
		fields[0].SQL = "name"
	}
	return fields
}

func (s subject) fields() report.FieldSet {
	return report.FieldSet{Listed: s.shown(), Segments: report.SegmentsByReport}
}

// measuresFor settles the range, and returns the measures with their windows if they have any.
func (s subject) measuresFor(q *query) []measure {
	q.By = s.keys
	measures := q.countingFirstLines(s.measures)
	if q.Interval == report.Whole {
		q.From, measures = 0, overWindows(measures, q.To)
	}
	return measures
}

// subject adds the currency to the keys where money must be kept apart.
func (q *query) subject() (s subject, shown []report.Field) {
	// Filters pick among the finished rows, but segments among the facts that go into them.
	q.Filters = slices.DeleteFunc(q.Filters, isSegment)
	s = subjects[q.Text("subject")]
	shown = s.shown()
	if q.hasCurrencies() && slices.ContainsFunc(s.measures, func(m measure) bool { return m.source != nil && m.source.priced }) {
		shown = append(shown, field("currency", "Currency", report.Text, fmt.Sprint("k", len(s.keys))))
		s.keys = append(slices.Clone(s.keys), currencyField)
	}
	return s, shown
}

func summary(ctx context.Context, q *query) (*report.Table, error) {
	s, shown := q.subject()
	measures, lead := s.measuresFor(q), s.lead
	if q.Interval == report.Whole {
		lead += "_all"
	}
	order := fmt.Sprintf("m_%s DESC, rank, %s", lead, strings.Join(keyNames(len(s.keys)), ", "))
	if q.Interval != report.Whole {
		period := fmt.Sprint("k", len(s.keys))
		shown, order = slices.Concat([]report.Field{field("period", "Period", report.Date, period)}, shown), period+", "+order
	}
	var fresh report.Sessions
	if slices.ContainsFunc(measures, func(m measure) bool { return m.Name == "sessions" || m.Name == "sessions_all" }) {
		caughtUp, err := q.Sessions(ctx)
		if err != nil {
			return nil, err
		}
		fresh = *caughtUp
	}
	among, err := q.leaders(ctx, s)
	if err != nil {
		return nil, err
	}
	table, err := q.summarise(ctx, s, shown, measures, among, order)
	if err == nil {
		table.Meta.AsOf = fresh.AsOf
	}
	return table, err
}

func (q *query) summarise(ctx context.Context, s subject, shown []report.Field, measures []measure, among func(string) string, order string) (*report.Table, error) {
	parts := report.Parts{"names": "", "tally": s.tally(q, measures, among).sql(q, false)}
	if s.names != nil {
		parts["names"] = "LEFT JOIN (" + s.names(q, among) + ") AS names ON names.id = k0"
	}
	var columns []report.Column
	var selected []string
	for _, f := range shown {
		columns, selected = append(columns, f.Column()), append(selected, f.SQL+" AS shown_"+f.Name)
	}
	for _, m := range measures {
		value := "m_" + m.Name
		if m.Type == report.Seconds {
			value += " / 1000"
		}
		columns, selected = append(columns, m.Column), append(selected, value)
	}
	parts["columns"] = strings.Join(selected, ", ")
	return q.SelectPage(ctx, columns, q.SQL("SELECT $columns, xxh3(k0) AS rank, COLUMNS('^k[0-9]') FROM ($tally) AS measured $names WHERE $filters", parts), order)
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
func dayMeasures(name, first, last string, s *source) []measure {
	return []measure{
		{Column: report.Column{Name: "first_" + name, Label: first, Type: report.Date}, source: s, function: "min", argument: "day"},
		{Column: report.Column{Name: "last_" + name, Label: last, Type: report.Date}, source: s, function: "max", argument: "day"},
	}
}

// mostLeaders is the largest page for which picking its rows first pays.
const mostLeaders = 20_000

// leaders returns the condition that a key is on the requested page or before it. The lead measure alone decides
// that in the usual order, as long as enough subjects have any of it. Otherwise the condition keeps all.
func (q *query) leaders(ctx context.Context, s subject) (func(key string) string, error) {
	wanted := q.Int("offset") + q.Int("limit") + 1
	if !s.many || len(s.keys) > 1 || wanted > mostLeaders || q.Given("sort") || q.Given("filter") || q.HasSegments() {
		return anyKey, nil
	}
	lead := s.measures[slices.IndexFunc(s.measures, func(m measure) bool { return m.Name == s.lead })]
	parts := report.Parts{"key": s.keyOn(q, lead.source), "lead": lead.aggregate(), "rows": q.rowsOf(lead.source), "wanted": fmt.Sprint(wanted), "first": "1"}
	if q.Interval != report.Whole { // pages then run period by period, so only the first period's rows are certain
		parts["first"] = "day < " + q.Shift(q.From, 1).SQL()
	}
	var ranks []uint64
	err := q.Project.DB.Scan(ctx, q.SQL(`
		SELECT groupArray(rank) FROM (
			SELECT xxh3($key) AS rank, $lead AS lead FROM $rows WHERE $range AND $first GROUP BY rank
			HAVING lead > 0 AND rank != xxh3('') ORDER BY lead DESC, rank LIMIT $wanted)`, parts), q.Args(), &ranks)
	if len(ranks) < wanted {
		return anyKey, err
	}
	list := clickhouse.NumberList(ranks)
	return func(key string) string { return "xxh3(" + key + ") IN " + list }, err
}
