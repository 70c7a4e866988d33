package server

import (
	"net/http"
)

// Access is the right that a route asks of its caller.
type Access int

// The levels. Viewer to ProjectAdmin refer to the project in the route's path. Viewer includes the visitors
// of a public project and read keys, and Member does not. A Viewer route without a project is open to
// whoever may see some project, and shows only what they may see. A WriteKey route checks the key itself.
// A ReadKey route takes nothing but such a key, and is about that key's project.
const (
	Anyone Access = iota + 1
	SignedIn
	Viewer
	Member
	Editor
	ProjectAdmin
	InstallationAdmin
	WriteKey
	ReadKey
)

// Route is one method on one path.
type Route struct {
	// Path is in gin's syntax. A :project in it is opened before Handle runs, unless a write key names the project.
	Method, Path string
	Access       Access
	Handle       func(*Call) error
	// CrossOrigin lets other sites call the route. Cookies count for nothing on it.
	CrossOrigin bool
	// ShowsPeople keeps the visitors of a public project out. Reports decide that for themselves.
	ShowsPeople bool
	// Operation describes the route in the OpenAPI document.
	Operation *Operation
}

// inProject begins the path of every page of a project, and projectAPI that of every operation on one.
const (
	inProject  = "/p/:project"
	projectAPI = "/api/v1/projects/:project"
)

func get(path string, access Access, handle func(*Call) error) Route {
	return Route{Method: http.MethodGet, Path: path, Access: access, Handle: handle}
}

func post(path string, access Access, handle func(*Call) error) Route {
	return Route{Method: http.MethodPost, Path: path, Access: access, Handle: handle}
}

// showingPeople marks a route whose answer may name a person.
func (r Route) showingPeople() Route {
	r.ShowsPeople = true
	return r
}

// described puts the route into the OpenAPI document.
func (r Route) described(operation Operation) Route {
	r.Operation = &operation
	return r
}
