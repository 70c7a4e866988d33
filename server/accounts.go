package server

import (
	"net/http"
	"sync"

	"footfall/account"
	"footfall/web"
)

// accountHandlers answer the pages about signing in, accounts and members.
type accountHandlers struct {
	directory *account.Directory
	// provider is nil without single sign-on.
	provider *identityProvider
	// mailing has the letters that are still on their way after the answer.
	mailing *sync.WaitGroup
}

var errOwnAccess = Refuse(http.StatusBadRequest, "Only another administrator can change your own access.")

func (h accountHandlers) showAccounts(c *Call, form *web.AccessForm) error {
	if err := h.readAccounts(c, form); err != nil {
		return err
	}
	return showAccessForm(c, form, "Accounts", "accounts")
}

func (h accountHandlers) appointAdmin(c *Call, form *web.AccessForm) error {
	if c.Param("id") == c.who.account.ID {
		return errOwnAccess
	}
	if err := h.directory.SetAdmin(c.Ctx(), c.Param("id"), form.Get("role") == "admin"); err != nil {
		return err
	}
	return c.SeeOther("/accounts")
}

func (h accountHandlers) resetAccount(c *Call, _ *web.AccessForm) error {
	if c.Param("id") == c.who.account.ID {
		return errOwnAccess
	}
	token, err := h.directory.Reset(c.Ctx(), c.Param("id"), c.who.account.ID)
	if err != nil {
		return err
	}
	offer, err := h.directory.Offer(c.Ctx(), token) // for the address, which the form has no say in
	if err != nil {
		return err
	}
	return handOver(c, offer.Email, token, resetLetter(c, token))
}

func (h accountHandlers) removeAccount(c *Call, _ *web.AccessForm) error {
	if c.Param("id") == c.who.account.ID {
		return errOwnAccess
	}
	if err := h.directory.Remove(c.Ctx(), c.Param("id")); err != nil {
		return err
	}
	return c.SeeOther("/accounts")
}
