package server

import (
	"encoding/json"
	"errors"
	"net/http"

	"footfall/account"
	"footfall/web"
)

const maxAccessForm = 32 << 10

type formHandler func(*Call, *web.AccessForm) error

// submitted reads a small form for act, which redirects. If act refuses it, show brings it back filled in, with
// the reason.
func submitted(act, show formHandler) func(*Call) error {
	return func(c *Call) error {
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxAccessForm)
		if err := c.Request.ParseForm(); err != nil {
			return Refuse(http.StatusBadRequest, "The form is too large or malformed.")
		}
		form := &web.AccessForm{Values: c.Request.PostForm}
		if err := act(c, form); err != nil && !rejectForm(c, form, err) {
			return err
		}
		if c.Writer.Status() == http.StatusSeeOther {
			return nil
		}
		return show(c, form)
	}
}

// blank shows a form for the first time.
func blank(show formHandler) func(*Call) error {
	return func(c *Call) error {
		form := &web.AccessForm{Values: c.Request.URL.Query()}
		form.Advice, form.Secret = takeRevealed(c)
		return show(c, form)
	}
}

// rejectForm puts an error on the form, if it is one that the person can mend.
func rejectForm(c *Call, form *web.AccessForm, err error) bool {
	if problem, ok := errors.AsType[account.Problem](err); ok {
		form.Error, form.Status = c.Page().T(string(problem)), http.StatusBadRequest
		if problem == account.ErrThrottled || problem == account.ErrTooManyResets {
			form.Status = http.StatusTooManyRequests
			c.Header("Retry-After", "60")
		}
	} else if refusal, ok := errors.AsType[*Error](err); ok {
		form.Error, form.Status = c.Page().T(refusal.Message, refusal.Args...), refusal.Status
	}
	return form.Error != ""
}

// showAccessForm keeps the page out of caches, since it may hold a link or a key that is shown once.
func showAccessForm(c *Call, form *web.AccessForm, title, name string) error {
	c.Header("Cache-Control", "no-store")
	return c.Show(max(form.Status, http.StatusOK), title, name, form)
}

// readJSON reads a small body. It refuses unknown members, so that a misspelt dry_run, for one, erases nothing.
func readJSON(c *Call, request any) error {
	body := json.NewDecoder(http.MaxBytesReader(c.Writer, c.Request.Body, maxAccessForm))
	body.DisallowUnknownFields()
	return body.Decode(request)
}
