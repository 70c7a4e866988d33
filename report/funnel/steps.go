package funnel

import (
	"context"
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
			Name: StepFilter(step), Label: "Step filter", Kind: report.FilterParam, Repeated: true, Sequel: step > 2,
			Help: "field:op:value, which only this step's event must match.",
		}, report.Param{
			Name: StepPages(step), Label: "Step page", Kind: report.PageParam, Repeated: true, Sequel: step > 2,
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

func (f *Funnel) readSteps(ctx context.Context, q *report.Query) (err error) {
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
		name := q.List("step")[i]
		if pages := q.List(StepPages(i + 1)); len(pages) > 0 {
			if events, name, err = f.onPages(ctx, name, pages); err != nil {
				return report.Blame(StepPages(i+1), err)
			}
		}
		f.steps = append(f.steps, events.Where(q.Filters(StepFilter(i+1))...))
		f.Names = append(f.Names, stepName(q, i+1, name))
	}
	return nil
}

// onPages narrows a step's own page views to some pages, and names the result. A custom event keeps its page views.
func (f *Funnel) onPages(ctx context.Context, step string, pages []string) (none query.EventSelector, _ string, _ error) {
	var selectors []query.EventSelector
	names, narrowed := query.SplitEvents(step), false
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
		selector, err := f.p.Select(ctx, names[i])
		if err != nil {
			return none, "", err
		}
		if f.p.Dictionary.CustomEvents.Find(names[i]) == nil && slices.Contains(selector.Names, schema.PageView) {
			selector, names[i], narrowed = selector.Where(query.Is(query.Named("page")[0], pages...)), schema.PageView, true
		}
		selectors = append(selectors, selector)
	}
	if !narrowed {
		return none, "", query.Problemf("needs page_view among the step's events")
	}
	return query.Union(selectors...), query.JoinEvents(Alternatives(names, pages)), nil
}

// stepName is a step as the request wrote it, with what narrows it, so that steps of one event can be told apart.
func stepName(q *report.Query, number int, name string) string {
	filters := q.List(StepFilter(number))
	if len(filters) > 0 && name == schema.PageView {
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
