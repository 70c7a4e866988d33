package server

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/web"
)

// readKeys caches the API keys that requests have shown.
type readKeys struct {
	store *store.Store
	ring  atomic.Pointer[catalog.Keyring]
}

func newReadKeys(installation *store.Store) *readKeys {
	keys := &readKeys{store: installation}
	keys.forget()
	return keys
}

// forget makes a revoked key fail from the next request on.
func (k *readKeys) forget() { k.ring.Store(catalog.NewKeyring(k.store.Catalog)) }

func showAPIKeys(c *Call, form *web.AccessForm) (err error) {
	if form.Keys, err = c.Project.Keys().List(c.Ctx()); err != nil {
		return err
	}
	return showAccessForm(c, form, "API keys", "api-keys")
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
	if err != nil {
		return err
	}
	advice := c.Page().T("Copy the key now. It is not shown again.")
	return reveal(c, "/p/"+c.Project.Name+"/settings/keys", advice, secret)
}

func (k *readKeys) revoke(c *Call, _ *web.AccessForm) error {
	if err := c.Project.Keys().Revoke(c.Ctx(), c.Param("id")); err != nil && !errors.Is(err, catalog.ErrNotFound) {
		return err
	}
	k.forget()
	return c.SeeOther("/p/" + c.Project.Name + "/settings/keys")
}
