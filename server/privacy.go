package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"footfall/store"
	"footfall/web"
)

func init() {
	const path = "/p/:project/settings/privacy"
	web.AddSettingsTab(web.SettingsTab{Title: "Privacy", Path: "/settings/privacy", Position: 80})
	Register(
		Route{Method: http.MethodGet, Path: path, Access: ProjectAdmin, Handle: blank(showPrivacy)},
		Route{Method: http.MethodPost, Path: path, Access: ProjectAdmin, Handle: submitted(savePrivacy, showPrivacy)},
		Route{Method: http.MethodPost, Path: path + "/erase", Access: ProjectAdmin, Handle: submitted(erasePerson, showPrivacy)},
		Route{Method: http.MethodPost, Path: "/api/v1/projects/:project/erasures", Access: ProjectAdmin, Handle: eraseByAPI, Operation: &Operation{
			ID: "erase-person", Tag: "Privacy", Summary: "Erase a person",
			Description: "Removes a person from every table, and refuses their data from then on. It takes an administrator's session, not a key.",
			Body: object{"application/json": object{"type": "object", "required": []string{"user"}, "properties": object{
				"user": object{"type": "string"}, "dry_run": object{"type": "boolean"},
			}}},
		}},
	)
}

var errNobody = Refuse(http.StatusBadRequest, "Give the id of one user, visitor or account.")

func showPrivacy(c *Call, form *web.AccessForm) error {
	data := web.PrivacyForm{AccessForm: form}
	if id := form.Get("user"); id != "" {
		if found, err := c.Project.Footprint(c.Ctx(), id); err == nil {
			data.Found = &found
		} else if errors.Is(err, store.ErrNobody) {
			c.reject(form, errNobody)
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
		return Refuse(http.StatusBadRequest, "Give a number of days up to %d, or none to keep all events.", store.MaxKeepDays)
	}
	if err := c.Project.SetPrivacy(c.lasting(), days, form.Has("truncate_ips")); err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/settings/privacy?done=saved")
}

func erasePerson(c *Call, form *web.AccessForm) error {
	if _, err := c.Project.Erase(c.lasting(), form.Get("user")); errors.Is(err, store.ErrNobody) {
		return errNobody
	} else if err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/settings/privacy?done=erased")
}

func eraseByAPI(c *Call) error {
	var request struct {
		User   string `json:"user"`
		DryRun bool   `json:"dry_run"`
	}
	body := json.NewDecoder(http.MaxBytesReader(c.Writer, c.Request.Body, maxAccessForm))
	body.DisallowUnknownFields() // a misspelt dry_run must not erase
	if err := body.Decode(&request); err != nil {
		return Refuse(http.StatusBadRequest, "Send a JSON object with user, and optionally dry_run: %v.", err)
	}
	act := c.Project.Erase
	if request.DryRun {
		act = c.Project.Footprint
	}
	found, err := act(c.lasting(), request.User)
	if errors.Is(err, store.ErrNobody) {
		return errNobody
	} else if err == nil {
		c.JSON(http.StatusOK, found)
	}
	return err
}
