package server

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"footfall/query/plan"
	"footfall/store/catalog"
	"footfall/store/dictionary"
	"footfall/usage"
	"footfall/web"
)

// definitionKind has the pages and the API of custom events, saved metrics or computed properties.
type definitionKind[T interface {
	dictionary.Definition
	comparable
}] struct {
	kind usage.Kind
	// schema is the name in the OpenAPI document.
	schema string
	// The titles are in English: of the builder, if there is one, and of the operations.
	newTitle, saveTitle, deleteTitle string
	in                               func(*dictionary.Dictionary) *dictionary.Definitions[T]
	// posted reads a form.
	posted func(*Call) (T, error)
	// preview tallies recent events by a draft. It is nil for a kind that is built elsewhere.
	preview func(context.Context, *plan.Plan, web.Draft) ([]plan.Tally, error)
}

func (k definitionKind[T]) routes() []Route {
	path := web.SectionOf(k.kind).Path
	routes := []Route{
		get(inProject+path, Viewer, k.list).showingPeople(),
		get(inProject+path+"/entry", Viewer, k.show).showingPeople(),
		formRoute(path, Editor, k.save),
		formRoute(path+"/describe", Editor, k.describe),
		formRoute(path+"/delete", Editor, func(c *Call) (string, error) { return path, k.remove(c, c.PostForm("name")) }),
		post(projectAPI+path, Editor, k.saveByAPI).described(k.saveOperation()),
		Route{Method: http.MethodDelete, Path: projectAPI + path, Access: Editor, Handle: k.deleteByAPI}.
			described(k.deleteOperation()),
	}
	if k.preview != nil {
		routes = append(routes, get(inProject+path+"/preview", Editor, k.showPreview))
	}
	return routes
}

// changeDictionary stores a change unless it breaks a definition or a segment. edited is the one that must work.
func changeDictionary(
	c *Call, edited *dictionary.Named, change func(context.Context, *plan.Plan, *dictionary.Dictionary) error,
) error {
	err := dictionary.Change(c.Ctx(), c.Project, func(d *dictionary.Dictionary) error {
		p, err := plan.New(c.Ctx(), c.Project, c.Now())
		if err == nil {
			err = change(c.Ctx(), p, d)
		}
		if err != nil {
			return err
		}
		return p.CheckChange(c.Ctx(), d, edited)
	})
	switch {
	case errors.Is(err, dictionary.ErrName):
		return Refuse(http.StatusBadRequest,
			"A name has 1 to 80 letters and no comma, colon or bar, and a description at most 500.")
	case errors.Is(err, dictionary.ErrFull):
		return Refuse(http.StatusBadRequest, "A project holds at most 500 definitions of a kind.")
	case errors.Is(err, catalog.ErrExists):
		return Refuse(http.StatusConflict, "Another definition has or had that name.")
	}
	return err
}

// put adds a definition, or stores it in place of the one that replaced names.
func (k definitionKind[T]) put(c *Call, replaced string, definition T) error {
	named := definition.Naming()
	return changeDictionary(c, named, func(ctx context.Context, p *plan.Plan, d *dictionary.Dictionary) error {
		named.Former = nil
		if err := k.in(d).Put(replaced, definition); err != nil {
			return err
		}
		if k.kind != usage.CustomEvent || p.Dictionary.CustomEvents.Find(named.Name) != nil {
			return nil
		}
		_, labelled := p.EventNames.Labelled(named.Name)
		stored, err := p.IsStored(ctx, named.Name)
		if stored || labelled {
			return Refuse(http.StatusConflict, "An event is already called “%s”. Choose another name.", named.Name)
		}
		return err
	})
}

func (k definitionKind[T]) save(c *Call) (string, error) {
	definition, err := k.posted(c)
	if err == nil {
		err = k.put(c, c.PostForm("replaces"), definition)
	}
	return web.SectionOf(k.kind).Path, err
}

func (k definitionKind[T]) find(d *dictionary.Dictionary, name string) (none T, _ error) {
	if found := k.in(d).Find(name); found != none {
		return found, nil
	}
	return none, catalog.ErrNotFound
}

// describe changes only a name and a description.
func (k definitionKind[T]) describe(c *Call) (string, error) {
	named := dictionary.Named{Name: c.PostForm("name"), Description: c.PostForm("description")}
	d, err := dictionary.Read(c.Ctx(), c.Project)
	if err != nil {
		return "", err
	}
	definition, err := k.find(d, c.PostForm("replaces"))
	if err != nil {
		return "", err
	}
	*definition.Naming() = named
	return web.SectionOf(k.kind).Path, k.put(c, c.PostForm("replaces"), definition)
}

func (k definitionKind[T]) remove(c *Call, name string) error {
	return dictionary.Change(c.Ctx(), c.Project, func(d *dictionary.Dictionary) error {
		definition, err := k.find(d, name)
		if err != nil {
			return err
		}
		page, err := c.Page().ReadDictionary(c.Ctx())
		if err != nil {
			return err
		}
		var uses []string
		for _, use := range page.UsesOf(k.kind, definition.Naming().Name) {
			uses = append(uses, use.Label)
		}
		if uses != nil {
			return Refuse(http.StatusConflict, "“%[1]s” cannot be deleted while these use it: %[2]s.",
				definition.Naming().Name, strings.Join(uses, page.T(", ")))
		}
		k.in(d).Delete(name)
		return nil
	})
}
