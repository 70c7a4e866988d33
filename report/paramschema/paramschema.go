// Package paramschema gives the JSON Schema of a parameter, for the OpenAPI document and the tools of assistants.
package paramschema

import (
	"slices"
	"strconv"

	"footfall/report"
)

type object = map[string]any

// Of returns a new schema, without a description.
func Of(param report.Param) map[string]any {
	schema := object{"type": "string"}
	var usual any = param.Default
	switch param.Kind {
	case report.IntegerParam:
		schema = object{"type": "integer", "minimum": param.Min, "maximum": param.Max}
		usual, _ = strconv.Atoi(param.Default)
	case report.BooleanParam:
		schema["type"], usual = "boolean", param.Default == "true"
	case report.ChoiceParam:
		schema["enum"] = slices.Clone(param.Choices)
	case report.DateParam:
		schema["format"] = "date"
	case report.DurationParam:
		schema["pattern"] = "^[0-9]+[smhdw]$"
	}
	if param.Repeated {
		return object{"type": "array", "items": schema}
	}
	// A client that sent the default of days along with from would be refused.
	if param.Default != "" && param.Name != "days" {
		schema["default"] = usual
	}
	return schema
}
