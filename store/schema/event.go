package schema

import (
	"time"

	"github.com/zeebo/xxh3"
)

// PageView is the name of the event that counts as a page view.
const PageView = "page_view"

// Install is the name of the event that counts as an installation.
const Install = "install"

// ValueScale is the number of decimals that an event's value keeps. It has 18 digits in all.
const ValueScale = 6

// Event is one thing that a user did.
type Event struct {
	Time time.Time
	// Seq orders events with equal times. It comes from a source's content and the place in it,
	// never from the order of loading.
	Seq uint64
	// Source identifies the file or stream that brought the event.
	Source uint64

	// User is empty for an event that a server sent, which then counts for no user.
	User string
	// Anonymous is the visitor id that User was taken from, if it may later be linked to a known user.
	Anonymous string

	Name, Session, Account, Page, Referrer, Item, IP, ID string

	Platform, OS, OSVersion, Version, Channel, Country, Region, City, DeviceBrand, DeviceModel, Browser string

	Value       int64 // in units of 10^-ValueScale
	HasValue    bool
	DurationMS  uint32
	HasDuration bool
	// Entry marks a page view with which the source says that a visit begins.
	Entry bool
	// NotNew is set where the source says that the user has been here before.
	NotNew bool
	// Link says how Anonymous and User are one person, if they differ.
	Link LinkKind
	// RepeatsTraits is set where the source gives the user's traits again with every event.
	RepeatsTraits bool

	Props []Prop
	// GroupTraits came with the event, and hold from its time on.
	GroupTraits []GroupTrait
}

// LinkKind is a way in which two ids become one person.
type LinkKind uint8

const (
	// SignIn gives a visitor to a known user.
	SignIn LinkKind = iota
	// Alias gives whichever id is not a known user's to the other, and if neither is, Anonymous to User.
	Alias
	// Merge gives Anonymous to User, even if both are known users.
	Merge
)

// Prop is a free property of an event.
type Prop struct{ Name, Value string }

// Field describes one text field of an event, for the schema, loaders, filters and menus alike.
type Field struct {
	Name      string
	Label     string
	Column    string
	Dimension bool
	Of        func(*Event) *string
}

// Fields lists the text fields that users can name.
var Fields = []Field{
	{"event", "Event", "event", false, func(e *Event) *string { return &e.Name }},
	{"page", "Page", "page", false, func(e *Event) *string { return &e.Page }},
	{"referrer", "Referrer", "referrer", false, func(e *Event) *string { return &e.Referrer }},
	{"item", "Item", "item", false, func(e *Event) *string { return &e.Item }},
	{"user", "User", "user_id", false, func(e *Event) *string { return &e.User }},
	{"account", "Account", "account", false, func(e *Event) *string { return &e.Account }},
	{"session", "Session", "session_id", false, func(e *Event) *string { return &e.Session }},
	{"ip", "IP address", "ip", false, func(e *Event) *string { return &e.IP }},
	{"id", "Event id", "event_id", false, func(e *Event) *string { return &e.ID }},
	dimension("platform", "Platform", func(e *Event) *string { return &e.Platform }),
	dimension("os", "OS", func(e *Event) *string { return &e.OS }),
	dimension("os_version", "OS version", func(e *Event) *string { return &e.OSVersion }),
	dimension("version", "App version", func(e *Event) *string { return &e.Version }),
	dimension("channel", "Channel", func(e *Event) *string { return &e.Channel }),
	dimension("country", "Country", func(e *Event) *string { return &e.Country }),
	dimension("region", "Region", func(e *Event) *string { return &e.Region }),
	dimension("city", "City", func(e *Event) *string { return &e.City }),
	dimension("device_brand", "Device brand", func(e *Event) *string { return &e.DeviceBrand }),
	dimension("device_model", "Device model", func(e *Event) *string { return &e.DeviceModel }),
	dimension("browser", "Browser", func(e *Event) *string { return &e.Browser }),
}

func dimension(name, label string, of func(*Event) *string) Field {
	return Field{Name: name, Label: label, Column: name, Dimension: true, Of: of}
}

// Dimensions names the fields that describe a user's circumstances, which every view carries.
var Dimensions = func() (names []string) {
	for _, field := range Fields {
		if field.Dimension {
			names = append(names, field.Name)
		}
	}
	return names
}()

// Key is the number that stands for a user, session or event id, and 0 for none.
// For any other id it equals ClickHouse's xxh3(id).
func Key(id string) uint64 {
	if id == "" {
		return 0
	}
	return xxh3.HashString(id)
}
