package web

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/report"
)

func init() {
	hidden := []string{"step", "window", "order", "exclude", "hold"}
	for step := range report.MaxSteps {
		hidden = append(hidden, report.StepFilter(step+1))
	}
	RegisterView(View{
		Report: "funnel",
		Hidden: hidden,
		Labels: map[string]string{"order=ordered": "In order", "order=any": "Any order"},
		Prepare: func(r *Result, values url.Values) {
			if r.Get("order") == "independent" {
				r.View.Hidden, r.View.Omitted = append(slices.Clone(hidden), "interval"), []string{"median_seconds", "open"}
				for _, name := range []string{"window", "exclude", "hold", "interval"} {
					values.Del(name)
				}
			}
		},
		Controls: func(_ context.Context, r *Result) (*Block, error) {
			return &Block{"funnel-steps", r.stepBuilder()}, nil
		},
		Intro:   funnelIntro,
		Figures: funnelFigures,
		Chart:   funnelChart,
		Table:   funnelTable,
		More:    funnelTimes,
	})
}

// funnelStep is one step as the address holds it, and in the builder its controls too.
type funnelStep struct {
	event   string
	filters []string

	Number           int
	Events           []string
	Filters          *Block
	Up, Down, Remove string
}

type stepBuilder struct {
	Steps   []funnelStep
	Values  string
	HasRoom bool
	Rules   []*Block
}

func (r *Result) funnelSteps() (steps []funnelStep) {
	events := r.List("step")
	for i, event := range events[:min(len(events), report.MaxSteps)] {
		steps = append(steps, funnelStep{event: event, filters: r.List(report.StepFilter(i + 1))})
	}
	return steps
}

// linkSteps returns this page with other steps, whose filters move with them.
func (r *Result) linkSteps(steps []funnelStep) string {
	state := changed(r.State, []string{"step", "", "offset", ""})
	for step := range report.MaxSteps {
		state.Del(report.StepFilter(step + 1))
	}
	for i, step := range steps {
		state.Add("step", step.event)
		state[report.StepFilter(i+1)] = step.filters
	}
	return withQuery(r.Here, state)
}

func (r *Result) stepBuilder() stepBuilder {
	steps := r.funnelSteps()
	swapped := func(i int) string {
		if i < 0 || i+1 == len(steps) {
			return ""
		}
		return r.linkSteps(slices.Concat(steps[:i], []funnelStep{steps[i+1], steps[i]}, steps[i+2:]))
	}
	for i := range steps {
		step := &steps[i]
		step.Number, step.Events = i+1, r.namesOf(strings.Split(step.event, "|"))
		step.Filters = r.ControlFor(report.Param{Name: report.StepFilter(i + 1), Label: "Where", Kind: report.FilterParam, Repeated: true})
		step.Up, step.Down, step.Remove = swapped(i-1), swapped(i), r.linkSteps(slices.Concat(steps[:i], steps[i+1:]))
	}
	return stepBuilder{Steps: steps, Values: r.APIURL("/values"), HasRoom: len(steps) < report.MaxSteps, Rules: r.funnelRules()}
}

func (r *Result) funnelRules() []*Block {
	if r.Get("order") == "independent" {
		return []*Block{r.Control("order")}
	}
	exclude := r.Control("exclude")
	exclude.Data.(*Control).Param.Kind = report.TextParam // an empty picker of events would say "Any event"
	return []*Block{r.Control("order"), r.Control("window"), exclude, r.Control("hold")}
}

// stepName is a step's event with the values of its filters, or just the page that it views.
func (r *Result) stepName(step funnelStep) string {
	parts := []string{strings.Join(r.namesOf(strings.Split(step.event, "|")), " "+r.T("or")+" ")}
	for _, filter := range step.filters {
		field, operator, value, _ := report.SplitFilter(filter)
		if field == "page" && operator == "eq" && step.event == "page_view" {
			parts[0] = value
		} else {
			parts = append(parts, strings.TrimSpace(r.LabelOf(field)+" "+r.T(operatorLabels[operator])+" "+value))
		}
	}
	return strings.Join(parts, " · ")
}

func funnelTable(ctx context.Context, r *Result) (*Block, error) {
	block, err := r.plainTable(ctx, rowsPerPage)
	if err != nil {
		return nil, err
	}
	steps, at := r.funnelSteps(), r.Table.Index("step")
	for _, cells := range block.Data.(*Grid).Rows {
		number, _ := strconv.Atoi(cells[at].Text)
		cells[at+1].Text = r.stepName(steps[number-1])
	}
	if r.Get("order") != "independent" {
		r.addDropOffs(block.Data.(*Grid), at)
	}
	return block, nil
}

// addDropOffs finds each line of the grid, which may be sorted and paged, among the rows by its breakdown and step.
func (r *Result) addDropOffs(grid *Grid, stepColumn int) {
	nameOf := func(cells []Cell) (name string) {
		for _, cell := range cells[:stepColumn+1] {
			name += cell.Text + "\x00"
		}
		return name
	}
	dropOffs, steps := map[string]Cell{}, len(r.List("step"))
	for i, row := range r.Table.Rows {
		keys := make([]Cell, stepColumn+1)
		for column := range keys {
			keys[column] = Cell{Text: r.Shown(r.Table.Columns[column], row[column])}
		}
		cell := Cell{Text: noValue, Class: "number muted"}
		if (i+1)%steps != 0 && i+1 < len(r.Table.Rows) {
			count, address := r.dropOff(i)
			cell = Cell{Text: r.Count(count), Class: "number", URL: address}
		}
		dropOffs[nameOf(keys)] = cell
	}
	grid.Head = append(grid.Head, Heading{Label: r.T("Dropped off"), Help: r.T("Users who stopped at this step and have no time left to go on."), Numeric: true})
	for n, cells := range grid.Rows {
		grid.Rows[n] = append(cells, dropOffs[nameOf(cells)])
	}
}

// dropOff counts and links the users who got no further than the step of a row.
func (r *Result) dropOff(row int) (count int64, address string) {
	rows, users := r.Table.Rows, r.Table.Index("users")
	if count = rows[row][users].(int64) - rows[row][r.Table.Index("open")].(int64) - rows[row+1][users].(int64); count > 0 {
		address = r.LinkPeople(r.Table, report.Dropped, r.Table.KeysOf(rows[row])...)
	}
	return count, address
}
