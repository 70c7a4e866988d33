package query

import "strings"

// A segment that stands beside others is written as Everyone, as filters with "and" between, or as a saved one's name.

// Everyone is the segment of all users.
const Everyone = "all"

const conditionJoint = " and "

// SplitConditions reads a segment that is written out as filters. It is nil for any other text.
// A value may hold the word "and" too, unless a whole filter follows it.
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

// ConditionsOf gives the filters of a segment in any of its forms. Everyone has none.
func ConditionsOf(segment string) []string {
	if conditions := SplitConditions(segment); conditions != nil || segment == Everyone {
		return conditions
	}
	return []string{inSegment(segment)}
}

func inSegment(name string) string { return SegmentField.Name + ":eq:" + Escape(name) }

// SavedSegment writes a saved segment: by its name alone, unless that would read as something else.
func SavedSegment(name string) string {
	if name == Everyone || SplitConditions(name) != nil {
		return inSegment(name)
	}
	return name
}

// RenameSaved replaces the names of saved segments within a segment in any of its forms.
func RenameSaved(segment string, rename func(string) string) string {
	conditions := SplitConditions(segment)
	if segment == "" || segment == Everyone {
		return segment
	} else if conditions == nil {
		return SavedSegment(rename(segment))
	}
	for i, condition := range conditions {
		conditions[i] = RenameValues(condition, SegmentField.Name, rename)
	}
	return JoinConditions(conditions)
}
