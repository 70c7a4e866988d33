package report

import "fmt"

// UnknownEventNote is the note on a name that no event has.
const UnknownEventNote = "The project has no event called “%s”. Check its spelling."

// The keys, in Meta.Extra, of the names that the project does not have.
const (
	UnknownEvents     = "unknown_events"
	UnknownProperties = "unknown_properties"
)

// shadowedEvents is the key of the names that mean a custom event, although events are stored under them too.
const shadowedEvents = "shadowed_events"

// UnknownNotes gives the note on each such name.
var UnknownNotes = map[string]string{
	UnknownEvents: UnknownEventNote, UnknownProperties: "The project has no property called “%s”. Check its spelling.",
	shadowedEvents: "The custom event “%s” leaves out the events that are sent under its name. Add them to its parts.",
}

// noteUnknown says why a report may be empty. It is no error, since the name may yet arrive.
func (m *Meta) noteUnknown(key string, names []string) {
	if len(names) == 0 {
		return
	}
	if m.Extra == nil {
		m.Extra = map[string]any{}
	}
	m.Extra[key] = names
	for _, name := range names {
		m.Notes = append(m.Notes, fmt.Sprintf(UnknownNotes[key], name))
	}
}
