package server

import (
	"errors"
	"net/http"
	"strings"
	"unicode/utf8"

	"footfall/store/catalog"
	"footfall/web"
)

func init() {
	const path = "/p/:project/settings/keys"
	web.AddSettingsTab(web.SettingsTab{Title: "API keys", Path: "/settings/keys", Position: 10})
	Register(
		Route{Method: http.MethodGet, Path: path, Access: ProjectAdmin, Handle: blank(showAPIKeys)},
		Route{Method: http.MethodPost, Path: path, Access: ProjectAdmin, Handle: submitted(createAPIKey, showAPIKeys)},
		Route{Method: http.MethodPost, Path: path + "/:id/revoke", Access: ProjectAdmin, Handle: submitted(revokeAPIKey, showAPIKeys)},
	)
}

func showAPIKeys(c *Call, form *web.AccessForm) (err error) {
	if form.Keys, err = c.Project.Keys().List(c.Ctx()); err != nil {
		return err
	}
	return c.showAccessForm(form, "API keys", "api-keys")
}

func createAPIKey(c *Call, form *web.AccessForm) error {
	scope, label := catalog.Scope(form.Get("scope")), strings.TrimSpace(form.Get("label"))
	if scope != catalog.ReadScope && scope != catalog.WriteScope {
		return Refuse(http.StatusBadRequest, "A key is for reading or for writing.")
	}
	if utf8.RuneCountInString(label) > 100 {
		return Refuse(http.StatusBadRequest, "A name is one line of at most 100 characters.")
	}
	secret, err := c.Project.Keys().Create(c.Ctx(), scope, label)
	if err == nil {
		form.Reveal(c.Page().T("Copy the key now. It is not shown again."), secret)
	}
	return err
}

func revokeAPIKey(c *Call, _ *web.AccessForm) error {
	if err := c.Project.Keys().Revoke(c.Ctx(), c.Param("id")); err != nil && !errors.Is(err, catalog.ErrNotFound) {
		return err
	}
	c.Server.forgetKeys()
	return c.SeeOther("/p/" + c.Project.Name + "/settings/keys")
}
