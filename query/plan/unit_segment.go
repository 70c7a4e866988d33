package plan

import (
	"context"

	"footfall/query"
	"footfall/store/segments"
)

// membersOf reads a segment, of whichever unit.
func (p *Plan) membersOf(ctx context.Context, segment *segments.Segment) (members, error) {
	if segment.UnitField() == query.Sessions.Name {
		return members{}, query.Problemf("sessions cannot be the members of a segment")
	}
	rules, err := p.forRules().CountedBy(ctx, segment.UnitField())
	if err != nil {
		return members{}, err
	}
	keys, err := rules.membersSQL(ctx, *segment)
	return rules.membersWith(segment, keys), err
}

// membersWith makes a segment of the plan's users or units that some SQL selects.
func (p *Plan) membersWith(segment *segments.Segment, keys string) members {
	if p.CountsUsers() {
		return members{Segment: segment, users: keys}
	}
	all := p.AllTime().seeing(true)
	rows := all.unitEvents("SELECT user, user AS person", nil, "", nil, true)
	where := " FROM (" + rows + ") AS theirs WHERE theirs.user IN (" + keys + ")"
	return members{
		Segment: segment, unit: p.Unit, keys: keys, existing: "SELECT DISTINCT user" + where,
		users: "SELECT person AS user" + where + " AND person != 0",
	}
}

// onUnitsOf makes a filter on segments of other units than users look at the fields that these are values of.
func (p *Plan) onUnitsOf(filter query.Filter) query.Filter {
	var reads query.Fields
	for _, name := range filter.Comparisons[0].Operands {
		if unit := p.members[name].unit; unit.Name != "" {
			reads = append(reads, query.Field(unit))
		} else {
			reads = append(reads, query.SegmentField)
		}
	}
	if len(reads.Without(query.SegmentField.Name)) > 0 {
		filter.Field.Computation = &query.Computation{Fallback: reads}
		filter.Field.Dimension = len(reads.Without(p.Unit.Name)) == 0
	}
	return filter
}
