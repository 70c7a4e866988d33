package query

import "strings"

// Everyone is the segment of all users, for others to stand beside.
const Everyone = "all"

const conditionJoint = " and "

// SplitConditions reads a segment that is written out as filters with "and" between. It is nil for any other text.
// A value may hold that word too, unless a whole filter follows it.
func SplitConditions(text string) (filters []string) {
	unfinished := ""
	for part := range strings.SplitSeq(text, conditionJoint) {
		switch _, _, _, isFilter := SplitFilter(part); {
		case isFilter:
			filters, unfinished = append(filters, unfinished+part), ""
		case filters == nil:
			unfinished += part + conditionJoint
		default:
			filters[len(filters)-1] += conditionJoint + part
		}
	}
	return filters
}

// JoinConditions is the inverse of SplitConditions.
func JoinConditions(filters []string) string { return strings.Join(filters, conditionJoint) }

// SegmentFields is the part of the breakdown that stands for segments side by side: its first field, or none.
func (q Query) SegmentFields() Fields {
	if len(q.By) > 0 && q.By[0].Name == SegmentField.Name {
		return q.By[:1:1]
	}
	return nil
}
