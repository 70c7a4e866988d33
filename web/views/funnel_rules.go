package views

import (
	"fmt"
	"strconv"

	"footfall/report"
	"footfall/web"
)

func funnelRules(s *web.State) []*web.Block {
	controls := s.Controls()
	if isIndependent(s) {
		return []*web.Block{controls.For("order")}
	}
	exclude := controls.For("exclude")
	exclude.Data.(*web.Control).Param.Kind = report.TextParam // an empty picker of events would say "Any event"
	rules := []*web.Block{controls.For("order"), controls.For("window"), exclude, controls.For("hold")}
	if hasBreakdown(s) && s.Report.Takes("by_step") {
		rules = append(rules, byStepMenu(s))
	}
	return rules
}

func hasBreakdown(s *web.State) bool { return s.Get("by") != "" && s.Get("by") != "none" }

// byStepMenu chooses the step whose event the breakdown looks at.
func byStepMenu(s *web.State) *web.Block {
	param, _ := s.Report.Param("by_step")
	menu := &web.Control{State: s, Param: param, Options: []web.Option{
		{Label: s.T("First entry"), URL: s.Link("by_step", ""), Current: s.Get("by_step") == ""},
	}}
	for i, step := range stepsOf(s) {
		menu.Options = append(menu.Options, web.Option{
			Label: fmt.Sprintf("%d. %s", i+1, step.name(s)), URL: s.Link("by_step", strconv.Itoa(i+1)),
			Current: step.breaksDown,
		})
	}
	return web.NewBlock("control-menu", menu)
}

// breaksDownLate is true where the breakdown looks at a later step, and so holds only those who got that far.
func breaksDownLate(s *web.State) bool {
	step, _ := strconv.Atoi(s.Values.Get("by_step"))
	return step > 1 && hasBreakdown(s)
}
