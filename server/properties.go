package server

import (
	"net/http"

	"footfall/query"
	"footfall/store/property"
)

func readProperties(c *Call) ([]property.Property, error) {
	catalogue, err := property.Read(c.Ctx(), c.Project)
	if err != nil {
		return nil, err
	}
	return catalogue.All(c.Ctx())
}

func findProperty(c *Call, name string) (found property.Property, err error) {
	catalogue, err := property.Read(c.Ctx(), c.Project)
	if err != nil {
		return found, err
	}
	found, err = catalogue.Lookup(c.Ctx(), name)
	if err == nil && found.Count == 0 && !found.Overridden {
		return found, Refuse(http.StatusNotFound, "No event has the property %s.", name)
	}
	return found, err
}

var errNoSuchType = Refuse(http.StatusBadRequest, "A type is text, number, boolean, time, list or version.")

func setPropertyType(c *Call, name string, kind query.Type) error {
	if kind != "" && !kind.SuitsProperty() {
		return errNoSuchType
	}
	if _, err := findProperty(c, name); err != nil {
		return err
	}
	return property.SetType(c.Ctx(), c.Project, name, kind)
}

func savePropertyType(c *Call) (string, error) {
	return "/dictionary/properties", setPropertyType(c, c.PostForm("name"), query.Type(c.PostForm("type")))
}

type propertyEntry struct {
	Name       string     `json:"name"`
	Type       query.Type `json:"type"`
	Overridden bool       `json:"overridden"`
	Count      int64      `json:"count"`
	Coverage   float64    `json:"coverage"`
	Events     []string   `json:"events"`
	Examples   []string   `json:"examples"`
}

func newPropertyEntry(found property.Property) propertyEntry {
	return propertyEntry{
		Name: found.Name, Type: found.Type, Overridden: found.Overridden, Count: found.Count, Coverage: found.Coverage,
		Events: append([]string{}, found.Events...), Examples: append([]string{}, found.Examples...),
	}
}

var listPropertiesOperation = Operation{
	ID: "listProperties", Tag: "Projects", Summary: "List properties",
	Description: "Each property of events with its type, its share of all events, the events that carry it, and examples.",
	Response:    object{"application/json": list(reference("Property"))},
}

func sendProperties(c *Call) error {
	properties, err := readProperties(c)
	if err != nil {
		return err
	}
	entries := make([]propertyEntry, len(properties))
	for i, found := range properties {
		entries[i] = newPropertyEntry(found)
	}
	c.JSON(http.StatusOK, entries)
	return nil
}

var setPropertyTypeOperation = Operation{
	ID: "setPropertyType", Tag: "Projects", Summary: "Set a property's type",
	Description: "Overrides the type that the values suggest. An empty type ends that. It takes an editor's session, not a key.",
	Body: object{"application/json": record([]string{"name", "type"}, object{
		"name": typed("string"), "type": object{"enum": append([]query.Type{""}, query.PropertyTypes...)},
	})},
	Response: object{"application/json": reference("Property")},
}

func setPropertyTypeByAPI(c *Call) error {
	var request struct {
		Name string     `json:"name"`
		Type query.Type `json:"type"`
	}
	if err := readJSON(c, &request); err != nil {
		return Refuse(http.StatusBadRequest, "Send a JSON object with name and type: %v.", err)
	}
	if err := setPropertyType(c, request.Name, request.Type); err != nil {
		return err
	}
	found, err := findProperty(c, request.Name)
	if err == nil {
		c.JSON(http.StatusOK, newPropertyEntry(found))
	}
	return err
}
