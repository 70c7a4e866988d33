package web

// Caller is who asks for a page, and what they may do in its project.
type Caller struct {
	// UserName and UserEmail are empty for a visitor of a public project, and for an API key.
	UserName, UserEmail string
	// Each of these implies those before it. A visitor of a public project has none.
	IsMember, CanEdit, IsAdmin, IsInstallationAdmin bool
}

// SignedIn tells a person with an account from a visitor.
func (c Caller) SignedIn() bool { return c.UserEmail != "" }
