package server

import (
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"footfall/alert"
	"footfall/channel"
	"footfall/report"
	"footfall/web"
	"footfall/workspace"
)

// newID stands in a path where the id of an alert, a channel or a digest would.
const newID = "new"

// alertToEdit returns the alert in the path, or a new one with a rule to start from.
func alertToEdit(c *Call, usual alert.Rule) (*alert.Alert, error) {
	if c.Param("alert") == newID {
		return &alert.Alert{Named: workspace.Named{ID: newID}, Rule: usual}, nil
	}
	board, err := alert.Read(c.Ctx(), c.Project)
	if err != nil {
		return nil, err
	}
	return workspace.Find(board.Alerts, c.Param("alert"))
}

func showAlertForm(c *Call, status int, form *web.AlertForm) (err error) {
	if form.Channels, err = channel.Read(c.Ctx(), c.Project); err != nil {
		return err
	}
	if form.Alert.ID == newID {
		return c.Show(status, "New alert", "alert-form", form)
	}
	return c.Show(status, "Edit alert", "alert-form", form)
}

func editFigureAlert(c *Call) error {
	a, err := alertToEdit(c, alert.Rule{Kind: alert.Fall, Percent: 30})
	if err != nil {
		return err
	}
	r, values, err := reportAndValues(c, c.Param("report"))
	if err != nil {
		return err
	}
	form, err := c.Page().NewAlertForm(c.Ctx(), a, r, values)
	if err != nil {
		return err
	}
	return showAlertForm(c, showFailure(c, form.Preview, form.Run(c.Ctx())), form)
}

func editQuietAlert(c *Call) error {
	a, err := alertToEdit(c, alert.Rule{Kind: alert.Quiet, Hours: 6})
	if err != nil {
		return err
	}
	sources, err := sourcesFor(c, a)
	if err != nil {
		return err
	}
	return showAlertForm(c, http.StatusOK, &web.AlertForm{Alert: a, Sources: sources})
}

// sourcesFor keeps an alert's own source on offer, however long it has been quiet.
func sourcesFor(c *Call, a *alert.Alert) ([]string, error) {
	sources, err := alert.Sources(c.Ctx(), c.Project, c.Now())
	sources = append(sources, "", a.Rule.Source)
	slices.Sort(sources)
	return slices.Compact(sources), err
}

func saveAlert(c *Call) (string, error) {
	a, err := alertToEdit(c, alert.Rule{})
	if err != nil {
		return "", err
	}
	rule := alert.Rule{Kind: alert.Kind(c.PostForm("kind"))}
	if rule.Kind == alert.Quiet {
		err = readSilence(c, &rule, a)
	} else {
		err = readFigure(c, &rule)
	}
	if err != nil {
		return "", err
	}
	if a.ID == newID {
		a.ID = ""
	}
	channels, err := postedChannels(c)
	if err != nil {
		return "", err
	}
	return "/alerts", alert.Put(c.Ctx(), c.Project, a.ID, c.PostForm("name"), rule, c.Now(), channels...)
}

// postedInt gives 0 for what is no whole number, which the rule then refuses with its range.
func postedInt(c *Call, name string) int {
	number, _ := strconv.Atoi(strings.TrimSpace(c.PostForm(name)))
	return number
}

func readSilence(c *Call, rule *alert.Rule, a *alert.Alert) error {
	rule.Source, rule.Hours = c.PostForm("source"), postedInt(c, "hours")
	sources, err := sourcesFor(c, a)
	if err == nil && !slices.Contains(sources, rule.Source) {
		return Refuse(http.StatusBadRequest, "This project has no such source.")
	}
	return err
}

func readFigure(c *Call, rule *alert.Rule) error {
	values, err := postedQuery(c)
	if err == nil {
		err = rule.Watching(c.Ctx(), c.Project, c.PostForm("report"), values, c.PostForm("figure"), c.Now())
	}
	if err != nil || rule.Kind.Relative() {
		rule.Percent = postedInt(c, "percent")
		return err
	}
	rule.Threshold, err = strconv.ParseFloat(strings.TrimSpace(c.PostForm("threshold")), 64)
	if err != nil || !(math.Abs(rule.Threshold) < 1e18) {
		return Refuse(http.StatusBadRequest, "Write the threshold as a number, such as 1200 or 2.5.")
	}
	if rule.Type == report.Rate { // typed in per cent; dividing the float could miss the rate that equals it
		rule.Threshold = decimal.NewFromFloat(rule.Threshold).Shift(-2).InexactFloat64()
	}
	return nil
}
