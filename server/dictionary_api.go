package server

import (
	"maps"
	"net/http"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/store/catalog"
	"footfall/store/dictionary"
)

const needsEditor = " It takes an editor's session, not a key."

// The schemas of definitions.
var (
	texts           = list(typed("string"))
	selectionFields = object{"events": texts, "filters": texts, "any": texts}
	selectionSchema = record([]string{}, selectionFields)

	customEventSchema = namedSchema("parts", object{"parts": list(reference("Selection"))})
	savedMetricSchema = namedSchema("metrics", object{
		"formula": typed("string"), "format": object{"enum": query.FormatNames},
		"metrics": list(record([]string{}, joinFields(selectionFields, object{
			"measure": object{"enum": query.MeasureNames()}, "field": typed("string"), "first_time": typed("boolean"),
			"saved": typed("string"),
		}))),
	})
	computedPropertySchema = namedSchema("groups", object{
		"fallback": typed("string"), "otherwise": typed("string"),
		"groups": list(record([]string{"name"}, joinFields(selectionFields, object{"name": typed("string")}))),
	})
	noteFields = object{
		"name": typed("string"), "description": typed("string"), "hidden": typed("boolean"),
		"merged_into": typed("string"),
	}
)

func joinFields(some, more object) object {
	all := maps.Clone(some)
	maps.Copy(all, more)
	return all
}

func namedSchema(required string, fields object) object {
	named := object{"name": typed("string"), "description": typed("string"), "former": texts}
	return record([]string{"name", required}, joinFields(named, fields))
}

var readDictionaryOperation = Operation{
	ID: "readDictionary", Tag: "Dictionary", Summary: "Read the definitions",
	Description: "Custom events, saved metrics, computed properties, and what editors have said of properties.",
	Response: object{"application/json": record([]string{}, object{
		"custom_events": list(reference("CustomEvent")), "metrics": list(reference("SavedMetric")),
		"computed_properties": list(reference("ComputedProperty")), "properties": typed("object"),
	})},
}

func sendDictionary(c *Call) error {
	d, err := dictionary.Read(c.Ctx(), c.Project)
	if err == nil {
		c.JSON(http.StatusOK, d)
	}
	return err
}

var listEventsOperation = Operation{
	ID: "listEvents", Tag: "Dictionary", Summary: "List events",
	Description: "Each stored name of events with its volume, its first and last day, and what editors have said of it.",
	Response: object{"application/json": list(record([]string{"name", "count"}, joinFields(noteFields, object{
		"label": typed("string"), "count": typed("integer"), "last_30_days": typed("integer"),
		"first_seen": formatted("date"), "last_seen": formatted("date"), "stopped": typed("boolean"),
	})))},
}

func sendEvents(c *Call) error {
	type entry struct {
		Name string `json:"name"`
		catalog.EventName
		Count   int64        `json:"count"`
		Recent  int64        `json:"last_30_days"`
		First   calendar.Day `json:"first_seen"`
		Last    calendar.Day `json:"last_seen"`
		Stopped bool         `json:"stopped"`
	}
	events, err := report.StoredEvents(c.Ctx(), c.Ask(nil))
	if err != nil {
		return err
	}
	names, err := c.Project.EventNames().All(c.Ctx())
	if err != nil {
		return err
	}
	entries := make([]entry, len(events))
	for i, e := range events {
		entries[i] = entry{e.Name, names[e.Name], e.Count, e.Recent, e.First, e.Last, e.Stopped}
	}
	c.JSON(http.StatusOK, entries)
	return nil
}

var noteEventOperation = Operation{
	ID: "describeEvent", Tag: "Dictionary", Summary: "Describe, hide or merge an event",
	Description: "Members that are left out stay as they are." + needsEditor,
	Body:        object{"application/json": record([]string{"name"}, joinFields(noteFields, object{"label": typed("string")}))},
}

var notePropertyOperation = Operation{
	ID: "describeProperty", Tag: "Dictionary", Summary: "Describe, hide or merge a property",
	Description: "Its name is prop.NAME or user.NAME. Members that are left out stay as they are." + needsEditor,
	Body:        object{"application/json": record([]string{"name"}, joinFields(noteFields, object{"type": typed("string")}))},
}

func readBody(c *Call, body any) error {
	if err := readJSON(c, body); err != nil {
		return Refuse(http.StatusBadRequest, "The body is not the JSON object that this operation takes: %v.", err)
	}
	return nil
}

func byAPI(apply func(*Call, noteChange) error) func(*Call) error {
	return func(c *Call) error {
		var change noteChange
		if err := readBody(c, &change); err != nil {
			return err
		}
		if err := apply(c, change); err != nil {
			return err
		}
		c.JSON(http.StatusOK, object{"name": change.Name})
		return nil
	}
}

func (k definitionKind[T]) saveOperation() Operation {
	body := object{"application/json": reference(k.schema)}
	return Operation{
		ID: "save" + k.schema, Tag: "Dictionary", Summary: k.saveTitle, Body: body, Response: body,
		Description: saveDescription,
		Params: []report.Param{
			{Name: "replaces", Kind: report.TextParam, Help: "The definition to change. Without it, one is added."},
		},
	}
}

const (
	saveDescription   = "It is refused if it does not work, or if it breaks another definition or a segment." + needsEditor
	deleteDescription = "It is refused while something uses the definition." + needsEditor
)

func (k definitionKind[T]) saveByAPI(c *Call) error {
	var definition, none T
	if err := readBody(c, &definition); err != nil {
		return err
	} else if definition == none {
		return Refuse(http.StatusBadRequest, "The body is not the JSON object that this operation takes: %v.", "null")
	}
	if err := k.put(c, c.Query("replaces"), definition); err != nil {
		return err
	}
	c.JSON(http.StatusOK, definition)
	return nil
}

func (k definitionKind[T]) deleteOperation() Operation {
	return Operation{
		ID: "delete" + k.schema, Tag: "Dictionary", Summary: k.deleteTitle, Description: deleteDescription,
		Params: []report.Param{{Name: "name", Kind: report.TextParam, Help: "The definition to delete."}},
	}
}

func (k definitionKind[T]) deleteByAPI(c *Call) error {
	if err := k.remove(c, c.Query("name")); err != nil {
		return err
	}
	c.JSON(http.StatusOK, object{"name": c.Query("name")})
	return nil
}
