package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/trends"
	"footfall/store/dictionary"
	"footfall/usage"
	"footfall/web"
)

var customEvents = definitionKind[*dictionary.CustomEvent]{
	kind: usage.CustomEvent, schema: "CustomEvent", newTitle: "New custom event", preview: previewCustomEvent,
	saveTitle: "Save a custom event", deleteTitle: "Delete a custom event",
	in: func(d *dictionary.Dictionary) *dictionary.Definitions[*dictionary.CustomEvent] {
		return &d.CustomEvents
	},
	posted: func(c *Call) (*dictionary.CustomEvent, error) {
		draft, err := postedDraft(c)
		return draft.CustomEvent(), err
	},
}

var computedProperties = definitionKind[*dictionary.ComputedProperty]{
	kind: usage.ComputedProperty, schema: "ComputedProperty", newTitle: "New computed property", preview: previewComputed,
	saveTitle: "Save a computed property", deleteTitle: "Delete a computed property",
	in: func(d *dictionary.Dictionary) *dictionary.Definitions[*dictionary.ComputedProperty] {
		return &d.Computed
	},
	posted: func(c *Call) (*dictionary.ComputedProperty, error) {
		draft, err := postedDraft(c)
		return draft.ComputedProperty(), err
	},
}

var savedMetrics = definitionKind[*dictionary.SavedMetric]{
	kind: usage.SavedMetric, schema: "SavedMetric", posted: postedMetric,
	saveTitle: "Save a metric", deleteTitle: "Delete a saved metric",
	in: func(d *dictionary.Dictionary) *dictionary.Definitions[*dictionary.SavedMetric] { return &d.Metrics },
}

// postedDraft lays what was typed over the builder's address.
func postedDraft(c *Call) (web.Draft, error) {
	values, err := postedQuery(c)
	if err == nil {
		maps.Copy(values, c.Request.PostForm)
	}
	return web.Draft(values), err
}

// postedMetric reads one column of a trend.
func postedMetric(c *Call) (*dictionary.SavedMetric, error) {
	values, err := postedQuery(c)
	if err != nil {
		return nil, err
	}
	saved, err := trends.Definition(values, cmp.Or(c.PostForm("column"), "value"))
	saved.Format = cmp.Or(saved.Format, c.PostForm("format"))
	saved.Named = dictionary.Named{Name: c.PostForm("name"), Description: c.PostForm("description")}
	return &saved, err
}

func (k definitionKind[T]) list(c *Call) error {
	return showEntries(c, k.kind, func(d web.Dictionary) ([]web.Entry, error) { return d.Definitions(k.kind), nil })
}

// show opens the definition that the address names, or without a name the builder of a new one.
func (k definitionKind[T]) show(c *Call) error {
	d, err := c.Page().ReadDictionary(c.Ctx())
	if err != nil {
		return err
	}
	builds, name := k.preview != nil && c.Caller.CanEdit, c.Query("name")
	draft := web.Draft{"row": {"1"}}
	if name != "" || !builds {
		definition, err := k.find(d.Defined, name)
		if err != nil {
			return err
		}
		name, draft = definition.Naming().Name, web.DraftOf(definition)
	}
	if builds && !d.Query.Has("row") {
		return c.SeeOther(web.WithQuery(d.Path, url.Values(draft)))
	}
	page := d.DefinitionPage(k.kind, name)
	if builds {
		if page.Builder, err = d.NewBuilder(c.Ctx()); err != nil {
			return err
		}
	}
	c.Page().Title = name
	return c.Show(http.StatusOK, k.newTitle, "definition", page)
}

func (k definitionKind[T]) showPreview(c *Call) error {
	values, err := c.Values()
	if err != nil {
		return err
	}
	tallies, err := report.Inspect(c.Ctx(), c.Ask(url.Values{"days": {"30"}}),
		func(ctx context.Context, p *plan.Plan) ([]plan.Tally, error) {
			return k.preview(ctx, p, web.Draft(values))
		})
	if problem, unfinished := errors.AsType[query.Problem](err); unfinished { // as a form is while it is filled in
		said := strings.TrimPrefix(c.Page().T("%v", problem), draftName+c.Page().T("%s: %v", "", ""))
		return c.Fragment("draft-problem", query.Capitalised(said))
	} else if err != nil {
		return err
	}
	names, err := c.Project.EventNames().All(c.Ctx())
	if err != nil {
		return err
	}
	for i := 0; k.kind == usage.CustomEvent && i < len(tallies); i++ {
		tallies[i].Value = names.Of(tallies[i].Value)
	}
	return c.Fragment("definition-preview", tallies)
}

// draftName stands for a definition that is not saved yet. No stored one has a space at its end.
const draftName = "… "

func previewCustomEvent(ctx context.Context, p *plan.Plan, draft web.Draft) ([]plan.Tally, error) {
	custom := draft.CustomEvent()
	if custom.Name = draftName; custom.Parts == nil {
		return nil, nil
	}
	p.Dictionary.CustomEvents = append(p.Dictionary.CustomEvents, custom)
	events, err := p.Select(ctx, custom.Name)
	if err != nil {
		return nil, err
	}
	return p.Tallies(ctx, events, query.EventField)
}

func previewComputed(ctx context.Context, p *plan.Plan, draft web.Draft) ([]plan.Tally, error) {
	computed := draft.ComputedProperty()
	if computed.Name = draftName; computed.Groups == nil {
		return nil, nil
	}
	for i := range computed.Groups {
		computed.Groups[i].Name = cmp.Or(computed.Groups[i].Name, fmt.Sprint("#", i+1))
	}
	p.Dictionary.Computed = append(p.Dictionary.Computed, computed)
	field, err := p.Field(ctx, plan.EventFields, query.ComputedPrefix+computed.Name)
	if err != nil {
		return nil, err
	}
	return p.Tallies(ctx, query.Events(), field)
}
