package store

// Audience is who reads a project. Package report decides what each may see.
type Audience int

// The audiences.
const (
	// Insiders are members, commands, read keys and background jobs.
	Insiders Audience = iota
	// LinkReaders hold a dashboard's link, and get answers only to what a member has saved.
	LinkReaders
	// Visitors of a public project ask their own questions.
	Visitors
)

// SeenBy returns the project as an audience reads it. Invented people need no protection.
func (p *Project) SeenBy(audience Audience) *Project {
	seen := *p
	if !p.Fictional {
		seen.Audience = audience
	}
	return &seen
}

// TotalsOnly reports whether the reader is a stranger, who may see no person and no single event.
func (p *Project) TotalsOnly() bool { return p.Audience != Insiders }
