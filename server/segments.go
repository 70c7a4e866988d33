package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"footfall/alert"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/people"
	"footfall/report/reports"
	"footfall/store"
	"footfall/store/segments"
	"footfall/web"
)

func onSegment(handle func(*Call, segments.Segment) error) func(*Call) error {
	return func(c *Call) error {
		segments, err := segments.Of(c.Project).All(c.Ctx())
		if err != nil {
			return err
		}
		id, _ := strconv.ParseUint(c.Param("segment"), 10, 64)
		if segment := segments.WithID(id); segment != nil {
			return handle(c, *segment)
		}
		return errNoPage
	}
}

// changingSegment changes the segment in the path.
func changingSegment(change func(*Call, segments.Segment) error) func(*Call) (string, error) {
	return func(c *Call) (string, error) {
		if err := alert.NoteSegments(c.Ctx(), c.Project); err != nil {
			return "", err
		}
		return "/segments", onSegment(change)(c)
	}
}

func deleteSegment(c *Call, segment segments.Segment) error {
	return segments.Of(c.Project).Delete(c.Ctx(), segment.ID)
}

func leaveOutSegment(c *Call, segment segments.Segment) error {
	return segments.Of(c.Project).LeaveOut(c.Ctx(), segment.ID, c.PostForm("out") == "true")
}

func showNewSegment(c *Call) error {
	rule := &segments.Rule{Unit: c.Project.DefaultUnit, Actions: []segments.Action{{Times: 1, Days: 30}}}
	return showSegment(c, segments.Segment{Rule: rule})
}

func segmentPage(c *Call) (page web.SegmentPage, err error) {
	page.State, err = c.Page().NewState(c.Ctx(), reports.Find("trends"), url.Values{"days": {"365"}})
	return page, err
}

func listSegments(c *Call) error {
	page, err := segmentPage(c)
	if err != nil {
		return err
	}
	if page.All, err = segments.Of(c.Project).All(c.Ctx()); err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Segments", "segments", page)
}

var listSegmentsOperation = Operation{
	ID: "listSegments", Tag: "Projects", Summary: "List segments",
	Description: "The segments that filter=segment:eq:NAME can name, with their rules.",
	Response: object{"application/json": list(record([]string{"name", "rule", "left_out"}, object{
		"name": typed("string"), "rule": schemaOf[*segments.Rule](), "left_out": typed("boolean"),
		"unit": typed("string"),
	}))},
}

func sendSegments(c *Call) error {
	segments, err := segments.Of(c.Project).All(c.Ctx())
	entries := make([]object, len(segments))
	for i, segment := range segments {
		entries[i] = object{"name": segment.Name, "rule": segment.Rule, "left_out": segment.ID == c.Project.LeftOut}
		if unit := segment.UnitField(); unit != "" {
			entries[i]["unit"] = unit
		}
	}
	if err == nil {
		c.JSON(http.StatusOK, entries)
	}
	return err
}

func showSegment(c *Call, segment segments.Segment) error {
	page, err := segmentPage(c)
	if err == nil && segment.Rule != nil && c.Caller.CanEdit {
		var offers []plan.Offer
		offers, err = page.Report.SuggestFields(c.Ctx(), c.Ask(page.Values))
		page.Fields = page.FieldEntries(offers)
	}
	page.Segment = segment
	if err == nil && segment.ID != 0 && c.Caller.CanEdit {
		err = page.FindUses(c.Ctx())
	}
	if err != nil {
		return err
	}
	c.Page().Title = segment.Name
	c.Page().CountIn(segment.UnitField())
	return c.Show(http.StatusOK, "New segment", "segment", page)
}

func countDraft(c *Call) error {
	values, err := c.Values()
	if err != nil {
		return err
	}
	rule, err := readRule(values)
	if err != nil {
		return err
	}
	words, page := object{}, c.Page()
	if page.CountIn(rule.Unit); rule.Unit != "" {
		words = object{"format": page.T("People who match now: {count}"), "who": page.T("People who meet")}
	}
	return sendCountWith(c, segments.Segment{Rule: rule}, words)
}

func sendCount(c *Call, segment segments.Segment) error { return sendCountWith(c, segment, object{}) }

func sendCountWith(c *Call, segment segments.Segment, answer object) error {
	count, err := people.CountSegment(c.Ctx(), c.Ask(nil), segment)
	if err != nil {
		return err
	}
	unknown, err := people.UnknownEvents(c.Ctx(), c.Ask(nil), segment)
	if err == nil {
		answer["people"] = count
		if len(unknown) > 0 {
			answer["note"] = c.Page().T(report.UnknownEventNote, unknown[0])
		}
		c.JSON(http.StatusOK, answer)
	}
	return err
}

// createSegment freezes the people whom the field people asks for, or else saves the form's rule.
func createSegment(c *Call) (_ string, err error) {
	var rule *segments.Rule
	var members store.Members
	if encoded, isStatic := c.GetPostForm("people"); isStatic {
		values, malformed := url.ParseQuery(encoded)
		if malformed != nil {
			return "", Refuse(http.StatusBadRequest, "The form is malformed: %v.", malformed)
		}
		members, err = people.Finder(reports.Find).Members(c.Ctx(), c.Ask(values))
	} else {
		rule, err = postedRule(c)
	}
	if err == nil {
		err = alert.NoteSegments(c.Ctx(), c.Project)
	}
	if err != nil {
		return "", err
	}
	saved, name := segments.Of(c.Project), c.PostForm("title")
	if c.PostForm("suggested") == "true" { // such a form has no field in which to change it
		all, err := saved.All(c.Ctx())
		if err != nil {
			return "", err
		}
		name = all.FreeName(name)
	}
	segment, err := saved.CreateOf(c.Ctx(), name, rule, members)
	return fmt.Sprint("/segments/", segment.ID), explainName(err)
}

func changeSegment(c *Call, segment segments.Segment) (err error) {
	if segment.Rule != nil {
		if segment.Rule, err = postedRule(c); err != nil {
			return err
		}
	}
	return explainName(segments.Of(c.Project).Change(c.Ctx(), segment.ID, c.PostForm("title"), segment.Rule))
}

func explainName(err error) error {
	if errors.Is(err, segments.ErrSegmentName) {
		return Refuse(http.StatusBadRequest, "A segment's name has 1 to 80 letters and no comma.")
	}
	return err
}
