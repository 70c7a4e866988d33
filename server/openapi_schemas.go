package server

import (
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
)

var schemas = object{
	"Table": record([]string{"columns", "rows", "meta"}, object{
		"columns": list(reference("Column")),
		"rows": list(object{
			"type":        "object",
			"description": "One member for each column. Rates are fractions and durations are seconds.",
		}),
		"meta":     reference("Meta"),
		"previous": reference("Table"),
	}),
	"Column": schemaOf[report.Column](), "Meta": schemaOf[report.Meta](),
	"Property": record([]string{"name", "type", "overridden", "count", "coverage", "events", "examples"}, object{
		"name": typed("string"), "type": object{"enum": query.PropertyTypes}, "overridden": typed("boolean"),
		"count": typed("integer"), "coverage": typed("number"),
		"events": list(typed("string")), "examples": list(typed("string")),
	}),
	"Selection": selectionSchema, "CustomEvent": customEventSchema, "SavedMetric": savedMetricSchema,
	"ComputedProperty": computedPropertySchema,
	"Problem":          schemaOf[problem](),
}

func typed(name string) object       { return object{"type": name} }
func formatted(format string) object { return object{"type": "string", "format": format} }
func list(items any) object          { return object{"type": "array", "items": items} }

func record(required []string, properties object) object {
	return object{"type": "object", "required": required, "properties": properties}
}

// schemaOf describes an answer by the type that it is written from, so that it cannot lack a member.
func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[calendar.Day](): {Type: "string", Format: "date"},
		reflect.TypeFor[time.Time]():    {Type: "string", Format: "date-time"},
		reflect.TypeFor[report.Type](): {Type: "string", Enum: []any{
			report.Text, report.Date, report.Time, report.Boolean, report.Integer, report.Number, report.Rate,
			report.Seconds, report.Money,
		}},
	}})
	if err != nil {
		panic(err) // the type has a member that JSON cannot hold
	}
	allowNewMembers(schema)
	return schema
}

// allowNewMembers keeps a client that was generated from this release working with the next.
func allowNewMembers(schema *jsonschema.Schema) {
	for _, member := range schema.Properties {
		schema.AdditionalProperties = nil
		allowNewMembers(member)
	}
	if schema.Items != nil {
		allowNewMembers(schema.Items)
	}
}
