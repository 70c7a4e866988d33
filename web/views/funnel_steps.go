package views

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/report/funnel"
	"footfall/web"
	"footfall/web/i18n"
)

// funnelStep is one step as the address holds it.
type funnelStep struct {
	event string
	// pages narrow its page views alone.
	pages []string
	where web.Conditions
	// breaksDown says that the breakdown looks at this step's event.
	optional, breaksDown bool
}

func stepsOf(s *web.State) (steps []funnelStep) {
	events := s.List("step")
	for i, event := range events[:min(len(events), funnel.MaxSteps)] {
		number := strconv.Itoa(i + 1)
		steps = append(steps, funnelStep{
			event: event, pages: s.List(funnel.StepPages(i + 1)), where: s.Conditions(funnel.StepFilter(i + 1)),
			optional: isOrdered(s) && slices.Contains(s.List("optional"), number), breaksDown: s.Get("by_step") == number,
		})
	}
	return steps
}

func stepNames(s *web.State) (names []string) {
	for _, step := range stepsOf(s) {
		name := step.name(s)
		if step.optional {
			name = s.T("%s (optional)", name)
		}
		names = append(names, name)
	}
	return names
}

func (step funnelStep) events(s *web.State) []string {
	return s.Names().Events(funnel.Alternatives(query.SplitEvents(step.event), step.pages))
}

// name is the step's event with the values of its filters, or just the page that it views.
func (step funnelStep) name(s *web.State) string {
	event, where := strings.Join(step.events(s), " "+s.T("or")+" "), web.Conditions{Any: step.where.Any}
	for _, filter := range step.where.All {
		if page, isPage := strings.CutPrefix(filter, "page:eq:"); isPage && step.event == "page_view" {
			event = query.Unescape(page)
		} else {
			where.All = append(where.All, filter)
		}
	}
	return strings.Join(append([]string{event}, s.Names().Conditions(where)...), " · ")
}

// linkSteps returns this page with other steps, whose filters and settings move with them.
func linkSteps(s *web.State, steps []funnelStep) string {
	params := web.Changed(s.Params, "step", "", "optional", "", "by_step", "", "offset", "")
	for step := range funnel.MaxSteps {
		for _, name := range funnel.StepParams(step + 1) {
			params.Del(name)
		}
	}
	for i, step := range steps {
		params.Add("step", step.event)
		params[funnel.StepPages(i+1)] = step.pages
		maps.Copy(params, step.where.Values(funnel.StepFilter(i+1)))
		if step.optional && i > 0 && i+1 < len(steps) {
			params.Add("optional", strconv.Itoa(i+1))
		}
		if step.breaksDown {
			params.Set("by_step", strconv.Itoa(i+1))
		}
	}
	return web.WithQuery(s.Here, params)
}

// stepBuilder is the data of the "funnel-steps" template.
type stepBuilder struct {
	*i18n.Locale
	Steps   []stepControls
	Values  string
	HasRoom bool
	Rules   []*web.Block
}

type stepControls struct {
	Number           int
	Events           []string
	Filters          *web.Block
	Up, Down, Remove string
	// Optional is a switch, without a URL where the step cannot be skipped.
	Optional web.Option
}

func funnelBuilder(_ context.Context, r *web.Result) (*web.Block, error) {
	s, steps := &r.State, stepsOf(&r.State)
	swapped := func(i int) string {
		if i < 0 || i+1 == len(steps) {
			return ""
		}
		return linkSteps(s, slices.Concat(steps[:i], []funnelStep{steps[i+1], steps[i]}, steps[i+2:]))
	}
	builder := stepBuilder{
		Locale: s.Locale, Values: s.Export().URL("/values"), HasRoom: len(steps) < funnel.MaxSteps, Rules: funnelRules(s),
	}
	for i, step := range steps {
		controls := stepControls{
			Number: i + 1, Events: step.events(s),
			Filters: whereControl(s, funnel.StepFilter(i+1), query.SplitEvents(step.event)),
			Up:      swapped(i - 1), Down: swapped(i), Remove: linkSteps(s, slices.Concat(steps[:i], steps[i+1:])),
		}
		if isOrdered(s) && i > 0 && i+1 < len(steps) {
			controls.Optional = web.Option{
				URL: s.LinkList("optional", toggled(s.List("optional"), strconv.Itoa(i+1))), Current: step.optional,
			}
		}
		builder.Steps = append(builder.Steps, controls)
	}
	return web.NewBlock("funnel-steps", builder), nil
}
