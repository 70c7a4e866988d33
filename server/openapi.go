package server

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"footfall/report"
	"footfall/report/paramschema"
	"footfall/report/reports"
)

// Operation is a route's entry in the OpenAPI document.
type Operation struct {
	ID, Tag, Summary, Description string
	Params                        []report.Param
	// Body and Response map a media type to its JSON Schema. Without a Response the answer is any JSON.
	Body, Response map[string]any
	// Status is that of success, if it is not 200.
	Status int
}

type object = map[string]any

// endpoint is an operation at its place.
type endpoint struct {
	Method, Path string
	*Operation
}

func sendOpenAPI(c *Call) error {
	c.JSON(http.StatusOK, openAPI(c.Page().Address, c.site.routes))
	return nil
}

func showAPIReference(c *Call) error {
	return c.Show(http.StatusOK, "API reference", "api", describeEndpoints(c.site.routes))
}

var pathParam = regexp.MustCompile(`[:*](\w+)`)

func endpoints(routes []Route) (all []endpoint) {
	for _, r := range reports.All() {
		all = append(all, endpoint{http.MethodGet, reportsPath + r.Name, &Operation{
			ID: r.Name, Tag: "Reports", Summary: r.Title, Description: r.Summary, Params: r.Params,
			Response: object{"application/json": reference("Table")},
		}})
	}
	all = append(all, endpoint{http.MethodGet, reportsPath + ":report.:format", &Operation{
		ID: "downloadReport", Tag: "Reports", Summary: "Download a report",
		Description: "Every row of a report as a csv, xlsx, parquet or json file. It takes the report's own parameters.",
		Response:    object{"*/*": object{}},
	}})
	for _, route := range routes {
		if route.Operation != nil {
			all = append(all, endpoint{route.Method, route.Path, route.Operation})
		}
	}
	for i := range all {
		all[i].Path = pathParam.ReplaceAllString(all[i].Path, "{$1}")
	}
	return all
}

// operationEntry is an operation object of the document, which the reference page also reads.
type operationEntry struct {
	Method      string           `json:"-"`
	Path        string           `json:"-"`
	ID          string           `json:"operationId,omitempty"`
	Tags        []string         `json:"tags"`
	Summary     string           `json:"summary"`
	Description string           `json:"description,omitempty"`
	Parameters  []parameterEntry `json:"parameters,omitempty"`
	RequestBody object           `json:"requestBody,omitempty"`
	Responses   object           `json:"responses"`
}

type parameterEntry struct {
	Name        string `json:"name"`
	In          string `json:"in"`
	Required    bool   `json:"required,omitempty"`
	Description string `json:"description,omitempty"`
	Schema      object `json:"schema"`
	Sequel      bool   `json:"-"`
}

func describeEndpoints(routes []Route) (entries []operationEntry) {
	for _, e := range endpoints(routes) {
		entries = append(entries, e.describe())
	}
	return entries
}

func (e endpoint) describe() operationEntry {
	entry := operationEntry{
		Method: e.Method, Path: e.Path, ID: e.ID, Tags: []string{cmp.Or(e.Tag, "Other")}, Summary: e.Summary,
		Description: e.Description,
	}
	for _, part := range strings.Split(e.Path, "{")[1:] {
		name, _, _ := strings.Cut(part, "}")
		entry.Parameters = append(entry.Parameters, parameterEntry{
			Name: name, In: "path", Required: true, Schema: object{"type": "string"},
		})
	}
	for _, param := range e.Params {
		entry.Parameters = append(entry.Parameters, parameterEntry{
			Name: param.Name, In: "query", Description: param.Help, Schema: paramschema.Of(param),
			Sequel: param.Sequel,
		})
	}
	if e.Body != nil {
		entry.RequestBody = object{"required": true, "content": content(e.Body)}
	}
	response := e.Response
	if response == nil {
		response = object{"application/json": object{}}
	}
	status := cmp.Or(e.Status, http.StatusOK)
	entry.Responses = object{
		strconv.Itoa(status): object{"description": http.StatusText(status), "content": content(response)},
		"default": object{
			"description": "A problem", "content": content(object{"application/problem+json": reference("Problem")}),
		},
	}
	return entry
}

func openAPI(address string, routes []Route) object {
	paths := map[string]object{}
	for _, entry := range describeEndpoints(routes) {
		if paths[entry.Path] == nil {
			paths[entry.Path] = object{}
		}
		paths[entry.Path][strings.ToLower(entry.Method)] = entry
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": "Footfall", "version": "1"},
		"servers": []object{{"url": address}}, "paths": paths, "security": []object{{"key": []string{}}},
		"components": object{
			"schemas": schemas, "securitySchemes": object{"key": object{"type": "http", "scheme": "bearer"}},
		},
	}
}

func content(schemas object) object {
	media := object{}
	for name, schema := range schemas {
		media[name] = object{"schema": schema}
	}
	return media
}

func reference(name string) object { return object{"$ref": "#/components/schemas/" + name} }
