package server

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"unicode/utf8"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/catalog"
	"footfall/store/dictionary"
	"footfall/store/property"
	"footfall/usage"
	"footfall/web"
)

// noteChange is what an editor says of an event or a property. What is nil stays as it is.
type noteChange struct {
	Name        string  `json:"name"`
	Description *string `json:"description"`
	Hidden      *bool   `json:"hidden"`
	MergedInto  *string `json:"merged_into"`
	// Label is for an event, and Type for a property of events.
	Label *string `json:"label"`
	Type  *string `json:"type"`
}

func postedNote(c *Call) noteChange {
	text := func(name string) *string {
		if value, sent := c.GetPostForm(name); sent {
			return &value
		}
		return nil
	}
	change := noteChange{
		Name: cmp.Or(c.PostForm("name"), c.PostForm("event")), Description: text("description"),
		MergedInto: text("merged_into"), Label: text("label"), Type: text("type"),
	}
	if hidden := text("hidden"); hidden != nil {
		change.Hidden = new(*hidden == "true")
	}
	return change
}

func setIfGiven[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}

var errLongNote = Refuse(http.StatusBadRequest, "A name has at most 80 letters, and a description 500.")

func (n noteChange) isTooLong() bool {
	return n.Label != nil && utf8.RuneCountInString(strings.TrimSpace(*n.Label)) > dictionary.MaxNameLength ||
		n.Description != nil && utf8.RuneCountInString(*n.Description) > dictionary.MaxDescriptionLength
}

func saveEventNote(c *Call) (string, error) {
	change := postedNote(c)
	return web.ThingPath(usage.Event, change.Name), noteEvent(c, change)
}

func noteEvent(c *Call, change noteChange) error {
	switch {
	case change.Name == "" || change.Type != nil:
		return Refuse(http.StatusBadRequest, "Name an event, and give it no type.")
	case change.isTooLong():
		return errLongNote
	}
	said, err := report.Inspect(c.Ctx(), c.Ask(nil), change.ofEvent)
	if err != nil {
		return err
	}
	return c.Project.EventNames().Set(c.Ctx(), change.Name, said)
}

// ofEvent gives all that is said of the event after the change.
func (n noteChange) ofEvent(ctx context.Context, p *plan.Plan) (catalog.EventName, error) {
	before := p.EventNames[n.Name]
	said := before
	setIfGiven(&said.Label, n.Label)
	setIfGiven(&said.Description, n.Description)
	setIfGiven(&said.Hidden, n.Hidden)
	setIfGiven(&said.MergedInto, n.MergedInto)
	if label := strings.TrimSpace(said.Label); label != before.Label && label != n.Name && label != "" {
		taken, err := p.IsStored(ctx, label)
		if taken || err != nil || p.Dictionary.CustomEvents.Find(label) != nil {
			return said, cmp.Or(err, catalog.ErrExists)
		}
	}
	if said.MergedInto == "" || said.MergedInto == before.MergedInto {
		return said, nil
	}
	stored, err := p.IsStored(ctx, said.MergedInto)
	if !stored && err == nil {
		err = Refuse(http.StatusBadRequest, report.UnknownEventNote, said.MergedInto)
	}
	return said, err
}

func savePropertyNote(c *Call) (string, error) {
	change := postedNote(c)
	return web.ThingPath(usage.Property, change.Name), noteProperty(c, change)
}

func noteProperty(c *Call, change noteChange) error {
	key, ofEvents := strings.CutPrefix(change.Name, query.PropertyPrefix)
	switch {
	case !ofEvents && (change.Type != nil || !strings.HasPrefix(change.Name, query.UserPropertyPrefix)), change.Label != nil:
		return Refuse(http.StatusBadRequest, "Name a property as prop.NAME, or without a type as user.NAME.")
	case change.isTooLong():
		return errLongNote
	case change.Type != nil && *change.Type != "" && !query.Type(*change.Type).SuitsProperty():
		return errNoSuchType
	}
	err := changeDictionary(c, nil, func(ctx context.Context, p *plan.Plan, d *dictionary.Dictionary) error {
		note, noted := d.Properties[change.Name]
		if !noted {
			if err := requireProperty(ctx, p, change.Name); err != nil {
				return err
			}
		}
		setIfGiven(&note.Description, change.Description)
		setIfGiven(&note.Hidden, change.Hidden)
		if change.MergedInto != nil && *change.MergedInto != note.MergedInto {
			note.MergedInto = *change.MergedInto
			if err := checkMergeTarget(ctx, p, change.Name, note.MergedInto); err != nil {
				return err
			}
		}
		note.Description = strings.TrimSpace(note.Description)
		return d.Note(change.Name, note)
	})
	if err != nil || change.Type == nil {
		return err
	}
	return property.SetType(c.Ctx(), c.Project, key, query.Type(*change.Type))
}

func checkMergeTarget(ctx context.Context, p *plan.Plan, name, target string) error {
	if target == "" {
		return nil
	}
	if prefix, _, _ := strings.Cut(name, "."); !strings.HasPrefix(target, prefix+".") {
		return Refuse(http.StatusBadRequest, "Merge it into another property whose name begins with “%s.”.", prefix)
	}
	return requireProperty(ctx, p, target)
}

func requireProperty(ctx context.Context, p *plan.Plan, name string) error {
	p.UnknownProperties = nil
	_, err := p.Field(ctx, plan.EventFields, name)
	if err == nil && p.UnknownProperties != nil {
		return Refuse(http.StatusBadRequest, report.UnknownNotes[report.UnknownProperties], name)
	}
	return err
}
