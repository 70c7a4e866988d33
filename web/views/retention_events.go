package views

import (
	"context"
	"strings"

	"footfall/web"
)

// retentionEvents is the data of the "retention-events" template.
type retentionEvents struct {
	Rows   []eventRow
	Values string
	Rules  []*web.Block
}

// retentionBuilder leads with the start and the return event, above the controls of some other parameters.
func retentionBuilder(rules ...string) web.Part {
	return func(_ context.Context, r *web.Result) (*web.Block, error) {
		builder := retentionEvents{Values: r.Export().URL("/values"), Rows: []eventRow{
			newEventRow(&r.State, r.T("Users who did"), "start", "start_filter"),
			newEventRow(&r.State, r.T("and came back to do"), "return", "return_filter"),
		}}
		for _, name := range rules {
			builder.Rules = append(builder.Rules, r.Controls().For(name))
		}
		return web.NewBlock("retention-events", builder), nil
	}
}

// retentionWords names the start and the return event, unless both are any event at all.
func retentionWords(s *web.State) []string {
	var sides []string
	narrowed := false
	for _, param := range []string{"start", "return"} {
		events, where := s.Names().Selected(s.List(param)), s.Names().Conditions(s.Conditions(param+"_filter"))
		if narrowed = narrowed || len(events)+len(where) > 0; events == nil {
			events = []string{s.T("Any event")}
		}
		sides = append(sides, strings.Join(append([]string{strings.Join(events, " "+s.T("or")+" ")}, where...), " · "))
	}
	if !narrowed {
		return nil
	}
	return []string{strings.Join(sides, " → ")}
}
