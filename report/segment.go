package report

import (
	"context"
	"slices"
	"strings"

	"footfall/store/segments"
)

// SegmentField is what filters name a segment by. Like a dimension, it is the same in all of a user's events.
var SegmentField = Field{Name: "segment", Label: "Segment", Type: "segment", Dimension: true}

// Everyone is a parameter of every report that takes filters.
var Everyone = Param{
	Name: "everyone", Label: "Everyone", Kind: BooleanParam, Default: "false",
	Help: "Include the segment that the project leaves out by default.",
}

// SegmentUse says how segments apply to a report's rows.
type SegmentUse int

// The uses.
const (
	NoSegments SegmentUse = iota
	// SegmentsByUser puts them among the query's filters, as conditions on the column user.
	SegmentsByUser
	// SegmentsByReport leaves it to the report to call InSegments.
	SegmentsByReport
)

// membership is the condition that a user is among some users, or is not.
type membership struct {
	// selections has SQL for the users of each of the segments.
	selections []string
	segments   []*segments.Segment
	negated    bool
}

func (m membership) sql(among func(users string) string) string {
	return m.signed(among(strings.Join(m.selections, " UNION ALL ")))
}

func (m membership) signed(condition string) string {
	if m.negated {
		return "NOT (" + condition + ")"
	}
	return condition
}

// AmongUsers is the condition that a row's user is one of some users.
func AmongUsers(users string) string { return "user IN (" + users + ")" }

// InSegments joins the query's conditions on segments. among says that the row at hand belongs to one of some users.
func (q *Query) InSegments(among func(users string) string) string {
	conditions := []string{"1"}
	for _, m := range q.memberships {
		conditions = append(conditions, m.sql(among))
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}

// HasSegments reports whether any segment narrows the query.
func (q *Query) HasSegments() bool { return len(q.memberships) > 0 }

// readSegments costs nothing unless a filter names a segment or the project leaves one out.
func (q *Query) readSegments(ctx context.Context) (err error) {
	_, takes := q.report.Param(Everyone.Name)
	leaves := takes && q.Project.LeftOut != 0 && q.fields.Segments != NoSegments && !q.Bool(Everyone.Name)
	named := slices.ContainsFunc(q.report.Params, func(p Param) bool {
		return p.Kind == FilterParam && slices.ContainsFunc(q.values[p.Name], isSegmentFilter)
	})
	if !leaves && !named {
		return nil
	}
	if q.segments, err = segments.Of(q.Project).All(ctx); err != nil || !leaves {
		return err
	}
	if segment := q.segments.WithID(q.Project.LeftOut); segment != nil && !q.asksFor(segment) {
		q.leftOut = segment.Name
	}
	return nil
}

func isSegmentFilter(text string) bool { return strings.HasPrefix(text, SegmentField.Name+":") }

// asksFor is true where a filter keeps a segment's members. Leaving them out as well would always give nothing.
func (q *Query) asksFor(segment *segments.Segment) bool {
	return slices.ContainsFunc(q.values["filter"], func(text string) bool {
		_, operator, names, _ := SplitFilter(text)
		return isSegmentFilter(text) && opposites[operator] == "" &&
			slices.ContainsFunc(strings.Split(names, ","), func(name string) bool { return q.segments.Named(strings.TrimSpace(name)) == segment })
	})
}

// readFilters reads the parameter filter, and adds the segment that is left out.
func (q *Query) readFilters() (err error) {
	texts := q.values["filter"]
	if q.leftOut != "" {
		texts = append(slices.Clone(texts), SegmentField.Name+":ne:"+q.leftOut)
	}
	filters, err := q.parseFilters("filter", texts)
	for _, filter := range filters {
		if filter.membership != nil {
			q.memberships = append(q.memberships, *filter.membership)
		}
		if filter.membership == nil || q.fields.Segments == SegmentsByUser {
			q.Filters = append(q.Filters, filter)
		}
	}
	return err
}

func (q *Query) segmentFilter(operator, names string) (Filter, error) {
	if !slices.Contains([]string{"eq", "ne", "in", "not_in"}, operator) {
		return Filter{}, problemf("a segment takes eq, ne, in or not_in")
	}
	m := &membership{negated: opposites[operator] != ""}
	for name := range strings.SplitSeq(names, ",") {
		segment := q.segments.Named(strings.TrimSpace(name))
		if segment == nil {
			return Filter{}, problemf("there is no segment called %q; it may have been deleted", name)
		}
		users, err := q.membersSQL(*segment)
		if err != nil {
			return Filter{}, problemf("segment %q: %v", name, err)
		}
		m.selections, m.segments = append(m.selections, users), append(m.segments, segment)
	}
	return Filter{Field: SegmentField, SQL: m.sql(AmongUsers), membership: m}, nil
}
