package query

import (
	"slices"
	"strings"
)

// RenameValues replaces the values of a filter on one field. Any other text stays as it is.
func RenameValues(filter, field string, rename func(string) string) string {
	name, operatorName, text, ok := SplitFilter(filter)
	if !ok || name != field {
		return filter
	}
	operator, _ := FindOperator(operatorName)
	values := operator.Values(text)
	renamed := make([]string, len(values))
	for i, value := range values {
		values[i] = strings.TrimSpace(value)
		renamed[i] = rename(values[i])
	}
	if slices.Equal(values, renamed) {
		return filter
	}
	return field + ":" + operatorName + ":" + JoinValues(renamed)
}
