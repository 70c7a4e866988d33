package web

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"footfall/account"
	"footfall/channel"
	"footfall/digest"
	"footfall/query"
	"footfall/report"
	"footfall/workspace"
)

var digestTitles = map[query.Interval]string{
	query.Daily: "Daily digest", query.Weekly: "Weekly digest", query.Monthly: "Monthly digest",
}

// DigestTitle names a digest by how often it comes.
func (p *Page) DigestTitle(every query.Interval) string { return p.T(digestTitles[every]) }

// Digests is the data of the pages about digests.
type Digests struct {
	*Page
	*digest.Book
	Dashboards []*workspace.Dashboard
	Channels   channel.Channels
	Members    []*account.Account
	// Reader is the id of the caller's account.
	Reader string
	// Edited is the digest in the form. A new one has the id "new".
	Edited *digest.Digest
}

// DigestRow is a line of the list of digests.
type DigestRow struct {
	*digest.Digest
	Name, When, Recipients, Next string
	Subscribed                   bool
}

// Schedule says on which days digests at an interval are sent.
func (d Digests) Schedule(every query.Interval) string {
	switch every {
	case query.Weekly:
		return d.T("Every %s", d.T(d.Project.WeekStart.String()))
	case query.Monthly:
		return d.T("On the 1st of each month")
	}
	return d.T("Every day")
}

// Intervals lists those that the form offers.
func (Digests) Intervals() []query.Interval { return digest.Intervals }

// Hours lists the times of day that the form offers.
func (Digests) Hours() (hours []string) {
	for hour := range 24 {
		hours = append(hours, fmt.Sprintf("%02d:00", hour))
	}
	return hours
}

// DashboardOf names the dashboard of the digest with an id.
func (d Digests) DashboardOf(id string) string {
	if one, err := workspace.Find(d.Digests, id); err == nil {
		if board, err := workspace.Find(d.Dashboards, one.Dashboard); err == nil {
			return d.NameOf(board.Named)
		}
	}
	return ""
}

// Rows describes each digest.
func (d Digests) Rows() (rows []DigestRow) {
	for _, one := range d.Digests {
		row := DigestRow{
			Digest: one, Name: d.DashboardOf(one.ID), Recipients: d.recipients(one),
			When:       d.T("%[1]s at %[2]s", d.Schedule(one.Every), d.Hours()[one.Hour]),
			Subscribed: slices.Contains(one.Members, d.Reader), Next: d.T("Paused"),
		}
		if next := one.Next(d.Project, d.Now); !one.Paused && one.TimeOf(d.Project, next).After(d.Now) {
			row.Next = d.T("Next: %s", d.Period(report.Meta{Interval: query.Daily}, next.To+1))
		} else if !one.Paused {
			row.Next = d.T("Due now. It waits until noon if data is missing.")
		}
		rows = append(rows, row)
	}
	return rows
}

func (d Digests) recipients(one *digest.Digest) string {
	names, count := d.Channels.Named(one.Channels).Names(), 0
	for _, member := range d.Members {
		if slices.Contains(one.Members, member.ID) {
			count++
		}
	}
	switch {
	case count == 1:
		names = append(names, d.T("1 member"))
	case count > 1:
		names = append(names, d.T("%d members", count))
	case names == nil:
		return d.T("No recipients")
	}
	return strings.Join(names, d.T(", "))
}

// MemberChoices offers the members as recipients of the edited digest.
func (d Digests) MemberChoices() (choices []Choice) {
	for _, a := range d.Members {
		choices = append(choices, Choice{a.ID, a.DisplayName(), a.Email, slices.Contains(d.Edited.Members, a.ID)})
	}
	return choices
}

// PreviewURL shows a digest as it would be sent now.
func (d Digests) PreviewURL(one *digest.Digest) string {
	return WithQuery(d.ProjectURL("/digests/preview"),
		url.Values{"dashboard": {one.Dashboard}, "every": {string(one.Every)}, "language": {one.Language}})
}

// History lists the issues, the latest first.
func (d Digests) History() []*digest.Issue {
	history := slices.Clone(d.Issues)
	slices.Reverse(history)
	return history
}
