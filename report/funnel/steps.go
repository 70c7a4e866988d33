package funnel

import (
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/store/schema"
)

// StepFilter names the parameter that narrows a step, counted from 1.
func StepFilter(step int) string { return fmt.Sprint("filter", step) }

// StepPages names the parameter that narrows a step's page views, and leaves its other events alone.
func StepPages(step int) string { return fmt.Sprint("page", step) }

// StepParams names all parameters that belong to one step.
func StepParams(step int) []string {
	return []string{StepFilter(step), report.AnyParam(StepFilter(step)), StepPages(step)}
}

func stepParams() (params []report.Param) {
	for step := 1; step <= MaxSteps; step++ {
		params = append(params, report.Param{
			Name: StepFilter(step), Label: "Step filter", Kind: report.FilterParam, Repeated: true,
			Help: "field:op:value, which only this step's event must match.",
		}, report.Param{
			Name: StepPages(step), Label: "Step page", Kind: report.PageParam, Repeated: true,
			Help: "A page whose views fill this step. The step's other events may be on any page.",
		})
	}
	return params
}

// Alternatives lists what fills a step: its events, with its pages in place of the page view.
func Alternatives(events, pages []string) []string {
	if i := slices.Index(events, schema.PageView); i >= 0 && len(pages) > 0 {
		return slices.Concat(events[:i], pages, events[i+1:])
	}
	return events
}

func (f *Funnel) readSteps(q *report.Query) error {
	steps := q.EventsOfEach("step")
	if len(steps) < 2 || len(steps) > MaxSteps {
		return query.Invalid("step", "a funnel needs 2 to %d steps, such as step=view step=pay", MaxSteps)
	}
	for number := len(steps) + 1; number <= MaxSteps; number++ {
		if i := slices.IndexFunc(StepParams(number), q.Given); i >= 0 {
			return query.Invalid(StepParams(number)[i], "the funnel has only %d steps", len(steps))
		}
	}
	for i, events := range steps {
		filters, pages := q.Filters(StepFilter(i+1)), q.List(StepPages(i+1))
		if len(pages) > 0 {
			if !slices.Contains(events.Names, schema.PageView) {
				return query.Invalid(StepPages(i+1), "needs page_view among the step's events")
			}
			filters = filters.WithAnyOf(query.Filters{
				query.Is(query.Named("page")[0], pages...), query.Is(query.EventField, schema.PageView).Not(),
			})
		}
		f.steps, f.Names = append(f.steps, events.Where(filters...)), append(f.Names, stepName(q, i+1))
	}
	return nil
}

// stepName is a step as the request wrote it, with what narrows it, so that steps of one event can be told apart.
func stepName(q *report.Query, number int) string {
	name, filters := q.List("step")[number-1], q.List(StepFilter(number))
	if pages := q.List(StepPages(number)); len(pages) > 0 {
		name = query.JoinEvents(Alternatives(q.EventsOfEach("step")[number-1].Names, pages))
	} else if len(filters) > 0 && name == schema.PageView {
		if page, isPage := strings.CutPrefix(filters[0], "page:eq:"); isPage {
			name, filters = query.Unescape(page), filters[1:]
		}
	}
	if group := q.List(report.AnyParam(StepFilter(number))); len(group) > 0 {
		filters = append(slices.Clip(filters), strings.Join(group, " or "))
	}
	if len(filters) == 0 {
		return name
	}
	return name + " (" + strings.Join(filters, ", ") + ")"
}
