package server

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"footfall/store"
	"footfall/store/privacy"
	"footfall/web"
)

var errNobody = Refuse(http.StatusBadRequest, "Give the id of one user, visitor or account.")

func subjectOf(form *web.AccessForm) privacy.Subject {
	return privacy.Subject{ID: form.Get("user"), IsAccount: form.Get("account") == "true"}
}

func showPrivacy(c *Call, form *web.AccessForm) error {
	data := web.PrivacyForm{AccessForm: form}
	if form.Get("user") != "" {
		if found, err := subjectOf(form).Footprint(c.Ctx(), c.Project); err == nil {
			data.Found = &found
		} else if errors.Is(err, privacy.ErrNobody) {
			rejectForm(c, form, errNobody)
		} else {
			return err
		}
	}
	c.Header("Cache-Control", "no-store")
	return c.Show(max(form.Status, http.StatusOK), "Privacy", "privacy", data)
}

func savePrivacy(c *Call, form *web.AccessForm) error {
	days, err := strconv.Atoi(cmp.Or(strings.TrimSpace(form.Get("keep_days")), "0"))
	if err != nil || days < 0 || days > store.MaxKeepDays || !form.Has("keep_days") {
		return Refuse(http.StatusBadRequest, "Give a number of days up to %d, or none to keep all events.",
			store.MaxKeepDays)
	}
	if err := privacy.SetRules(detachedContext(c), c.Project, days, form.Has("truncate_ips")); err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/settings/privacy?done=saved")
}

func erasePerson(c *Call, form *web.AccessForm) error {
	if _, err := subjectOf(form).Erase(detachedContext(c), c.Project); errors.Is(err, privacy.ErrNobody) {
		return errNobody
	} else if err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/settings/privacy?done=erased")
}

var eraseOperation = Operation{
	ID: "erase-person", Tag: "Privacy", Summary: "Erase a person",
	Description: "Removes a person from every table, and refuses their data from then on. It takes an administrator's session, not a key.",
	Body: object{"application/json": record([]string{"user"}, object{
		"user": typed("string"), "account": typed("boolean"), "dry_run": typed("boolean"),
	})},
}

func eraseByAPI(c *Call) error {
	var request struct {
		User    string `json:"user"`
		Account bool   `json:"account"`
		DryRun  bool   `json:"dry_run"`
	}
	if err := readJSON(c, &request); err != nil {
		return Refuse(http.StatusBadRequest,
			"Send a JSON object with user, and optionally account and dry_run: %v.", err)
	}
	subject := privacy.Subject{ID: request.User, IsAccount: request.Account}
	act := subject.Erase
	if request.DryRun {
		act = subject.Footprint
	}
	found, err := act(detachedContext(c), c.Project)
	if errors.Is(err, privacy.ErrNobody) {
		return errNobody
	} else if err == nil {
		c.JSON(http.StatusOK, found)
	}
	return err
}
