package server_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server/servertest"
	"footfall/workspace"
)

var cardText = regexp.MustCompile(`(?s)<div class="prose">(.*?)\n</div>`)

func addCard(t *testing.T, s *servertest.Server, title, text string) *workspace.Panel {
	postForm(t, s, "/dashboards/health/cards", "title", title, "text", text)
	panels := workspaceOf(t, s).Dashboards[0].Panels
	return panels[len(panels)-1]
}

func TestTextCardsFormatButRunAndLoadNothing(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	card, link := addCard(t, s, "<i>Q3</i>", "x"), shareHealth(t, s)
	own := s.URL + "/p/x"
	for _, c := range []struct{ written, inApp, shared string }{
		{"**Up** *5*\r\n`a<b`", "<p><strong>Up</strong> <em>5</em><br>\n<code>a&lt;b</code></p>", ""},
		{"# Goals\n- one", "<h3>Goals</h3>\n<ul>\n<li>one</li>\n</ul>", ""},
		{"a\n\n      b", "<p>a</p>\n<p>b</p>", ""},
		{"<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>", ""},
		{"[a](javascript:alert(1)) ![b](https://example.com/b.png)", "<p>a b</p>", ""},
		{"[plan](https://example.com/a)", `<p><a href="https://example.com/a">plan</a></p>`, ""},
		{"[a](/p/x) [b](" + own + ")", `<p><a href="/p/x">a</a> <a href="` + own + `">b</a></p>`, "<p>a b</p>"},
	} {
		postForm(t, s, "/dashboards/health/panels/"+card.ID()+"/text", "title", "<i>Q3</i>", "text", c.written)
		if c.shared == "" {
			c.shared = c.inApp
		}
		assert.Equal(t, c.inApp, cardText.FindStringSubmatch(s.Get("/p/{project}/dashboards/health"))[1])
		assert.Equal(t, c.shared, cardText.FindStringSubmatch(s.Visitor().Get(link))[1])
	}
	assert.Contains(t, s.Visitor().Get(link), "<h2>&lt;i&gt;Q3&lt;/i&gt;</h2>")
	assert.Equal(t, http.StatusNotFound, s.Visitor().Do(http.MethodGet, link+"/"+card.ID(), "").Status)
}

func TestTextCardsAreArrangedAndGuardedLikePanels(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	id := addCard(t, s, "", strings.Repeat("字", 5000)).ID()
	panel := "/dashboards/health/panels/" + id
	postForm(t, s, "/dashboards/health/order", "saved", id, "saved", "health-2")
	postForm(t, s, panel, "width", "third")
	postForm(t, s, "/saved/health-1/delete")

	assert.Contains(t, tryForm(s, panel+"/text", "text", strings.Repeat("a", 5001)).Body, "at most 5,000 characters")
	assert.Contains(t, tryForm(s, "/dashboards/health/cards", "text", " ").Body, "Write a title or some text")
	assert.Equal(t, http.StatusNotFound, tryForm(s, "/dashboards/health/panels/health-2/text", "text", "a").Status)
	viewer := s.As(account.Viewer)
	for _, path := range []string{panel + "/text", panel + "/duplicate", "/dashboards/health/cards", "/dashboards/health/duplicate"} {
		assert.Equal(t, http.StatusForbidden, tryForm(viewer, path, "text", "a", "name", "a").Status, path)
	}
	panels := workspaceOf(t, s).Dashboards[0].Panels
	require.Len(t, panels, 7)
	assert.Equal(t, &workspace.Panel{Card: &workspace.Card{ID: id, Text: strings.Repeat("字", 5000)}, Width: workspace.Third}, panels[0])

	postForm(t, s, panel+"/delete")
	assert.Equal(t, "health-2", workspaceOf(t, s).Dashboards[0].Panels[0].ID())
}

func TestCopiesChangeWithoutTheirOriginals(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	addCard(t, s, "Goals", "More")
	shareHealth(t, s)
	postForm(t, s, "/dashboards/health/scope", "query", "days=7")
	before := workspaceOf(t, s)

	postForm(t, s, "/dashboards/health/duplicate", "name", "Own", "reports", "copy")
	postForm(t, s, "/dashboards/health/duplicate", "name", "Linked")
	w := workspaceOf(t, s)
	own, linked := w.Dashboards[1], w.Dashboards[2]
	assert.Len(t, w.Reports, 14)
	assert.Equal(t, before.Dashboards[0].Panels[:7], linked.Panels[:7])
	assert.Equal(t, "days=7", own.Query)
	assert.False(t, own.Shared)
	panelOf := func(d *workspace.Dashboard) string {
		id := d.Panels[4].ID()
		return strings.ReplaceAll(s.Get("/p/{project}/dashboards/"+d.ID+"/panels/"+id), id, "")
	}
	assert.Equal(t, panelOf(linked), panelOf(own))

	postForm(t, s, "/saved/"+own.Panels[0].Saved+"/delete")
	postForm(t, s, "/dashboards/"+linked.ID+"/panels/"+linked.Panels[7].ID()+"/text", "title", "Other")
	postForm(t, s, "/dashboards/"+linked.ID+"/panels/health-2/duplicate")
	w = workspaceOf(t, s)
	assert.Equal(t, before.Dashboards[0], w.Dashboards[0])
	copied := lastSaved(t, s)
	assert.Equal(t, []string{"Retention of new users (copy)", "periods=14&compare=none"}, []string{copied.Name, copied.Query})
	assert.Equal(t, &workspace.Panel{Saved: copied.ID, Width: workspace.Half, Show: "chart"}, w.Dashboards[2].Panels[2])
}
