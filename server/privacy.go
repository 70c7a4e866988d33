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

func showPrivacy(c *Call, form *web.AccessForm) error {
	data := web.PrivacyForm{AccessForm: form}
	if id := form.Get("user"); id != "" {
		if found, err := privacy.FindFootprint(c.Ctx(), c.Project, id); err == nil {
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
	if _, err := privacy.Erase(detachedContext(c), c.Project, form.Get("user")); errors.Is(err, privacy.ErrNobody) {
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
		"user": typed("string"), "dry_run": typed("boolean"),
	})},
}

func eraseByAPI(c *Call) error {
	var request struct {
		User   string `json:"user"`
		DryRun bool   `json:"dry_run"`
	}
	if err := readJSON(c, &request); err != nil {
		return Refuse(http.StatusBadRequest, "Send a JSON object with user, and optionally dry_run: %v.", err)
	}
	act := privacy.Erase
	if request.DryRun {
		act = privacy.FindFootprint
	}
	found, err := act(detachedContext(c), c.Project, request.User)
	if errors.Is(err, privacy.ErrNobody) {
		return errNobody
	} else if err == nil {
		c.JSON(http.StatusOK, found)
	}
	return err
}
