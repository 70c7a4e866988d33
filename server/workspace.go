package server

import (
	"errors"
	"net/http"

	"footfall/workspace"
)

const maxWorkspaceForm = 64 << 10

// formRoute makes a POST route below a project, whose handler returns the path within the project to go on to.
// A form that the script sent is told that path, or why it was refused, and keeps what was typed.
func formRoute(path string, access Access, handle func(*Call) (next string, err error)) Route {
	return Route{Method: http.MethodPost, Path: "/p/:project" + path, Access: access, Handle: func(c *Call) error {
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxWorkspaceForm)
		if err := c.Request.ParseForm(); err != nil { // gin would drop a malformed field in silence
			if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
				return err
			}
			return Refuse(http.StatusBadRequest, "The form is malformed: %v.", err)
		}
		next, err := handle(c)
		if problem, ok := errors.AsType[workspace.Problem](err); ok {
			return Refuse(http.StatusBadRequest, string(problem))
		} else if err != nil {
			return err
		}
		if next = "/p/" + c.Project.Name + next; !c.wantsJSON() {
			return c.SeeOther(next)
		}
		c.JSON(http.StatusOK, map[string]string{"location": c.site.URL(next)})
		return nil
	}}
}

func changeWorkspace(c *Call, change func(*workspace.Workspace) error) error {
	return workspace.Change(c.Ctx(), c.Project, change)
}
