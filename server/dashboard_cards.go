package server

import (
	"footfall/workspace"
)

// addingPanel changes the dashboard in the path, and goes on to the panel that this adds.
func addingPanel(add func(*Call, board) (*workspace.Panel, error)) func(*Call) (string, error) {
	return func(c *Call) (string, error) {
		var added *workspace.Panel
		next, err := changingBoard(func(c *Call, b board) (err error) {
			added, err = add(c, b)
			return err
		})(c)
		if err != nil {
			return "", err
		}
		return next + "#panel-" + added.ID(), nil
	}
}

func addCard(c *Call, b board) (*workspace.Panel, error) {
	return b.AddCard(c.PostForm("title"), c.PostForm("text"))
}

func writeCard(c *Call, b board) error {
	panel, err := workspace.Find(b.Panels, c.Param("saved"))
	if err != nil {
		return err
	}
	if panel.Card == nil {
		return errNoPage
	}
	return panel.Card.Write(c.PostForm("title"), c.PostForm("text"))
}

func duplicatePanel(c *Call, b board) (*workspace.Panel, error) {
	panel, err := workspace.Find(b.Panels, c.Param("saved"))
	if err != nil {
		return nil, err
	}
	return b.workspace.DuplicatePanel(b.Dashboard, panel, c.Page().CopyName)
}

func duplicateDashboard(c *Call) (next string, err error) {
	_, err = changingBoard(func(c *Call, b board) error {
		copied, err := b.workspace.Duplicate(b.Dashboard, c.PostForm("name"), c.PostForm("reports") == "copy")
		if err == nil {
			next = "/dashboards/" + copied.ID
		}
		return err
	})(c)
	return next, err
}
