package web

import (
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/web/chart"
)

// Segment puts one of the segments that stand side by side into words. No two on a page get the same.
func (n Names) Segment(segment string) string {
	name, all := n.segmentInWords(segment), n.List(report.Segments.Name)
	earlier := all[:max(slices.Index(all, segment), 0)]
	if alike := slices.DeleteFunc(earlier, func(other string) bool { return n.segmentInWords(other) != name }); len(alike) > 0 {
		return name + " (" + n.Count(len(alike)+1) + ")"
	}
	return name
}

func (n Names) segmentInWords(segment string) string {
	var phrases []string
	for _, condition := range query.ConditionsOf(segment) {
		pill := n.condition(condition)
		phrases = append(phrases, strings.Join(strings.Fields(pill.Field+" "+pill.Operator+" "+pill.Label), " "))
	}
	if phrases == nil {
		return n.T("Everyone")
	}
	return strings.Join(phrases, " & ")
}

// condition is Filter for a condition of a segment, which may be about events whatever the report is about.
func (n Names) condition(filter string) Option {
	field, operator, _, _ := query.SplitFilter(filter)
	if !n.Report.FieldsFor(n.Values).Has(field) {
		ofEvents := *n.State
		ofEvents.Report = reports.Find("active")
		n = ofEvents.Names()
	}
	switch pill := n.Filter(filter); field + ":" + operator {
	case "segment:eq":
		return Option{Label: pill.Label}
	case "event:eq":
		return Option{Operator: n.T("Ever did"), Label: pill.Label}
	case "event:ne":
		return Option{Operator: n.T("Never did"), Label: pill.Label}
	default:
		return pill
	}
}

// colourOf gives a segment the same colour in its pill, its figures and every chart.
func (s *State) colourOf(segment string) string {
	place := max(slices.Index(s.List(report.Segments.Name), segment), 0)
	if beyond := place - chart.PaletteSize; beyond >= 0 {
		return []string{chart.OtherColour, "var(--text)"}[beyond%2]
	}
	return chart.Colour(place)
}

// SegmentsControl is the data of the "control-sides" template.
type SegmentsControl struct {
	*State
	Sides []SegmentPills
	// Add is nil once no more segments fit. AddEveryone is set while one stands alone.
	Add         *FilterTarget
	AddEveryone string
}

// SegmentPills shows one segment, with a pill for each of its conditions.
type SegmentPills struct {
	Name, Colour string
	Pills        []Option
	// Narrow adds a condition. Written is what that would follow in the address, at the segment's place.
	Narrow  *FilterTarget
	Written string
}

// Segments makes the control that sets segments side by side.
func (c Controls) Segments() *Block {
	param, all := report.Segments.Name, c.List(report.Segments.Name)
	target := &FilterTarget{
		Param: param, Lists: url.Values{param: all}, Fields: c.Export().URL("/fields"), Values: c.Export().URL("/values"),
	}
	control := SegmentsControl{State: c.State}
	if len(all) < report.MaxSegments {
		control.Add = target
	}
	if len(all) == 1 && all[0] != query.Everyone {
		control.AddEveryone = c.LinkList(param, append(all, query.Everyone))
	}
	for i, segment := range all {
		side := SegmentPills{Name: c.Names().Segment(segment), Colour: c.colourOf(segment), Pills: c.segmentPills(all, i)}
		if segment != query.Everyone {
			side.Narrow, side.Written = target, query.JoinConditions(append(query.ConditionsOf(segment), ""))
		}
		control.Sides = append(control.Sides, side)
	}
	return NewBlock("control-sides", control)
}

// segmentPills each remove a condition, and with the last one the segment.
func (c Controls) segmentPills(all []string, place int) (pills []Option) {
	conditions := query.ConditionsOf(all[place])
	for i, condition := range conditions {
		pill, rest := c.Names().condition(condition), Without(all, place)
		if wider := query.JoinConditions(Without(conditions, i)); wider != "" && !slices.Contains(rest, wider) {
			rest = slices.Insert(rest, place, wider)
		}
		pill.URL = c.LinkList(report.Segments.Name, rest)
		pills = append(pills, pill)
	}
	if pills == nil {
		return []Option{{Label: c.T("Everyone"), URL: c.LinkList(report.Segments.Name, Without(all, place))}}
	}
	return pills
}
