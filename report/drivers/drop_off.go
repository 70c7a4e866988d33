package drivers

import (
	"cmp"
	"context"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/funnel"
	"footfall/store/stream"
)

// The kinds of row in DropOff.
const (
	// Action is an event or a page between the two steps, and Value a value of the first step's event.
	Action = "action"
	Value  = "value"
	Path   = "path"
)

// DropOff compares those who went on from a funnel's step with those who did not.
var DropOff = report.Report{
	Name: "drop-off", Title: "Drop-off", Uncompared: true,
	Summary: "What separates the users who went on from a funnel's step from those who dropped off.",
	Params: append(funnelParams(), report.Param{
		Name: "after", Label: "After step", Kind: report.IntegerParam, Default: "1", Min: 1, Max: funnel.MaxSteps - 1,
		Help: "The number of the step from which users went on or dropped off.",
	}),
	Run: runDropOff,
	People: report.People{
		Counts: map[string]string{"went_on": "Went on", funnel.Dropped: "Dropped off"}, Find: dropOffPeople,
	},
}

func funnelParams() []report.Param {
	params := slices.Clone(funnel.Report.Params)
	order := &params[slices.IndexFunc(params, func(p report.Param) bool { return p.Name == "order" })]
	order.Choices, order.Help = []string{"ordered", "strict"}, "strict allows no other event between two steps."
	return slices.DeleteFunc(params, func(p report.Param) bool {
		return slices.Contains([]string{"by", "by_step", "interval", "compare"}, p.Name)
	})
}

var dropOffColumns = []report.Column{
	{Name: "kind", Label: "Kind", Type: report.Text, Key: true},
	{Name: "field", Label: "Field", Type: report.Text, Key: true},
	{Name: "value", Label: "Value", Type: report.Text, Key: true, Shows: shownFields()},
	{Name: "at_least", Label: "At least", Type: report.Integer, Key: true},
	{Name: "went_on", Label: "Went on", Type: report.Integer, Help: "Such users who took the next step."},
	{Name: funnel.Dropped, Label: "Dropped off", Type: report.Integer, Help: "Such users who did not."},
	{Name: "share_went_on", Label: "Of those who went on", Type: report.Rate},
	{Name: "share_dropped", Label: "Of those who dropped off", Type: report.Rate},
	pValueColumn,
}

// shownFields lists those whose values strangers can get, so that ids in them are masked.
func shownFields() string {
	names := query.EventField.Name
	for _, field := range query.EventFields.Dimensions() {
		names += "," + field.Name
	}
	return names
}

// factor is what a number of the tally stands for.
type factor struct{ kind, field, value string }

func runDropOff(ctx context.Context, q *report.Query) (*report.Table, error) {
	g, err := readGap(ctx, q)
	if err != nil {
		return nil, err
	}
	all, paths, err := g.tallyActions(ctx)
	if err != nil {
		return nil, err
	}
	factors := make([]factor, len(all.byTimes))
	for i := range factors {
		field, value := g.action(uint32(i))
		factors[i] = factor{Action, field, value}
	}
	if factors, err = g.addValues(ctx, &all, factors); err != nil {
		return nil, err
	}
	findings, tried := all.search()
	findings = strongestFirst(findings, factors)
	table := &report.Table{
		Columns: dropOffColumns, Meta: Summary{all.all.users, all.all.successes, tried, len(findings)}.meta(),
	}
	add := func(f factor, atLeast any, users counts, pValue any) {
		table.Rows = append(table.Rows, []any{
			f.kind, f.field, f.value, atLeast, users.successes, users.failures(),
			report.Ratio(users.successes, all.all.successes), report.Ratio(users.failures(), all.all.failures()), pValue,
		})
	}
	for _, f := range findings {
		add(factors[f.factor], int64(f.atLeast), f.with, f.pValue())
	}
	listed, users := g.commonPaths(paths)
	for _, text := range listed {
		add(factor{kind: Path, value: text}, nil, users[text], nil)
	}
	return table, nil
}

func (g *gap) tallyActions(ctx context.Context) (tally, []map[path]counts, error) {
	parts, paths := make([]tally, stream.Workers), make([]map[path]counts, stream.Workers)
	for i := range paths {
		paths[i] = map[path]counts{}
	}
	err := g.walk(ctx, func(worker int, s stay) {
		parts[worker].addUser(s.watched, s.WentOn)
		addTo(paths[worker], pathOf(s.whole), oneUser(s.WentOn))
	})
	all := merged(parts)
	all.dropHidden(g.Plan, g.actions)
	return all, paths, err
}

// addValues adds a factor for each value that the step's events have.
func (g *gap) addValues(ctx context.Context, all *tally, factors []factor) ([]factor, error) {
	fields, err := g.describing(ctx)
	if err != nil {
		return nil, err
	}
	byCode, texts := make([][]counts, len(fields)), make([][]string, len(fields))
	err = g.arrivals(ctx, fields, func(users []uint64, columns []*stream.Text) {
		for i, column := range columns {
			texts[i] = column.Dictionary.Values
			plan.Grown(&byCode[i], len(texts[i]))
		}
		for row, user := range users {
			one := oneUser(g.passageOf(user).WentOn)
			for i, column := range columns {
				byCode[i][column.Codes[row]].add(one)
			}
		}
	})
	for i, field := range fields {
		byValue := map[string]counts{}
		for code, users := range byCode[i] {
			for _, element := range plan.ElementsOf(texts[i][code]) {
				addTo(byValue, element, users)
			}
		}
		delete(byValue, "")
		for value, users := range byValue {
			all.add(uint32(len(factors)), 1, users)
			factors = append(factors, factor{Value, field.Name, value})
		}
	}
	return factors, err
}

// strongestFirst also drops a value that only mirrors another of its field, and keeps the one that goes with dropping.
func strongestFirst(findings []finding, factors []factor) []finding {
	type side struct {
		field string
		users counts
	}
	mirrors := map[side]bool{}
	for _, f := range findings {
		if factors[f.factor].kind == Value && f.with.rate() < f.without.rate() {
			mirrors[side{factors[f.factor].field, f.without}] = true
		}
	}
	findings = slices.DeleteFunc(findings, func(f finding) bool {
		return factors[f.factor].kind == Value && mirrors[side{factors[f.factor].field, f.with}]
	})
	slices.SortFunc(findings, func(a, b finding) int {
		x, y := factors[a.factor], factors[b.factor]
		return cmp.Or(cmp.Compare(a.logP, b.logP), cmp.Compare(x.kind, y.kind), cmp.Compare(x.field, y.field),
			cmp.Compare(x.value, y.value))
	})
	return findings
}
