package server

import (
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
	"Column": record([]string{"name", "type", "label"}, object{
		"name": typed("string"), "label": typed("string"), "help": typed("string"), "key": typed("boolean"),
		"type": object{"enum": []report.Type{
			report.Text, report.Date, report.Time, report.Boolean, report.Integer, report.Number, report.Rate,
			report.Seconds, report.Money,
		}},
	}),
	"Meta": record([]string{"report", "project", "timezone", "from", "to", "interval", "horizon", "truncated"}, object{
		"report": typed("string"), "project": typed("string"), "timezone": typed("string"), "interval": typed("string"),
		"from": formatted("date"), "to": formatted("date"), "horizon": formatted("date"),
		"until": formatted("date-time"), "followed_until": formatted("date-time"),
		"data_until": formatted("date-time"), "as_of": formatted("date-time"),
		"truncated": typed("boolean"), "next_offset": typed("integer"), "notes": list(typed("string")),
		"extra": typed("object"),
	}),
	"Property": record([]string{"name", "type", "overridden", "count", "coverage", "events", "examples"}, object{
		"name": typed("string"), "type": object{"enum": query.PropertyTypes}, "overridden": typed("boolean"),
		"count": typed("integer"), "coverage": typed("number"),
		"events": list(typed("string")), "examples": list(typed("string")),
	}),
	"Selection": selectionSchema, "CustomEvent": customEventSchema, "SavedMetric": savedMetricSchema,
	"ComputedProperty": computedPropertySchema,
	"Problem": record([]string{"type", "title", "status", "detail"}, object{
		"type": typed("string"), "title": typed("string"), "status": typed("integer"), "detail": typed("string"),
		"parameter": typed("string"),
	}),
}

func typed(name string) object       { return object{"type": name} }
func formatted(format string) object { return object{"type": "string", "format": format} }
func list(items object) object       { return object{"type": "array", "items": items} }

func record(required []string, properties object) object {
	return object{"type": "object", "required": required, "properties": properties}
}
