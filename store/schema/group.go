package schema

// GroupPrefix and then a type of group make the name of the property that holds the key of an event's group.
const GroupPrefix = "group."

// GroupTrait is a property of a group, such as a company's plan: one cell of the lookup table Type.
// An empty value removes it.
type GroupTrait struct {
	Type, Key string
	Prop
	// Once marks a value of which the earliest counts, until one without the mark replaces it.
	Once bool
}
