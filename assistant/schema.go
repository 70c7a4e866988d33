package assistant

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footfall/report"
	"footfall/report/paramschema"
)

type object = map[string]any

// schemaOf describes parameters without oneOf, references or unions of types, which some models' providers refuse.
// Of numbered parameters it lists only the first, whose description names the others.
func schemaOf(params []report.Param) object {
	properties, last := object{}, map[string]string{}
	for _, param := range params {
		if first := firstOfKind(param.Name, params); first != param.Name {
			last[first] = param.Name
			continue
		}
		param = fitted(param)
		schema := paramschema.Of(param)
		schema["description"], properties[param.Name] = param.Help, schema
	}
	for first, name := range last {
		schema := properties[first].(object)
		schema["description"] = fmt.Sprintf("%s Likewise %s2 to %s.", schema["description"], stem(first), name)
	}
	return object{"type": "object", "properties": properties, "additionalProperties": len(last) > 0}
}

// closedSchema is for a tool's own parameters, which tool.read then checks.
func closedSchema(required []string, params ...report.Param) object {
	schema := schemaOf(params)
	schema["required"] = append([]string{}, required...)
	return schema
}

func stem(name string) string { return strings.TrimRight(name, "0123456789") }

// firstOfKind gives filter1 for filter2, and event for event2.
func firstOfKind(name string, params []report.Param) string {
	for _, first := range []string{stem(name) + "1", stem(name)} {
		if stem(name) != name && slices.ContainsFunc(params, func(p report.Param) bool { return p.Name == first }) {
			return first
		}
	}
	return name
}

// fitted takes out of a parameter what only serves downloads.
func fitted(param report.Param) report.Param {
	switch param.Name {
	case "limit":
		param.Default, param.Max = strconv.Itoa(usualRows), mostRows
	case report.Compare.Name:
		param.Choices, param.Default = []string{"none", "previous"}, ""
		param.Help = "previous adds the same report for the period before, over the same elapsed time."
	}
	return param
}
