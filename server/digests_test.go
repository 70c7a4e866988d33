package server_test

import (
	"html"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/channel"
	"footfall/channel/channeltest"
	"footfall/digest"
	"footfall/etl/shop/shoptest"
	"footfall/mail/mailtest"
	"footfall/report/reports"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/workspace"
)

// twoWeeks has 200 users a day from 25 May, and from 2 June only the 100 of them on Android.
func twoWeeks() (events []schema.Event) {
	for day := range 15 {
		for user := range 200 {
			if os := []string{"android", "ios"}[user%2]; day < 8 || os == "android" {
				events = append(events, schema.Event{
					Time: storetest.At("2025-05-25 23:30:00").AddDate(0, 0, day), User: "person-" + string(rune('一'+user)),
					Name: "open", OS: os,
				})
			}
		}
	}
	return events
}

func addChannel(t *testing.T, s *servertest.Server, kind channel.Kind) (*channeltest.Service, string) {
	service := channeltest.Start(t, kind, httptest.NewServer)
	service.SetClock(s.Now())
	postForm(t, s, "/settings/channels/new", "name", "Ops", "kind", string(kind), "address", service.Address, "secret", channeltest.Secret)
	channels, err := channel.Read(t.Context(), s.Project)
	require.NoError(t, err)
	return service, channels[0].ID
}

func TestAChannelsSecretsAreKeptAndNeverShown(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	service, id := addChannel(t, s, channel.Feishu)
	postForm(t, s, "/settings/channels/"+id, "name", "<b>Ops</b>", "kind", "feishu")
	postForm(t, s, "/settings/channels/"+id+"/test")
	assert.Equal(t, []string{"[" + s.Project.Name + "] This is a test of the channel."}, service.Take())
	postForm(t, s, "/settings/channels/"+id, "name", "<b>Ops</b>", "kind", "feishu", "secret", "private typo")
	postForm(t, s, "/settings/channels/"+id+"/test")
	assert.Contains(t, s.Get("/p/{project}/settings/channels"), "Refused with code 19021: check the signing secret")
	for _, path := range []string{"/settings/channels", "/settings/channels/" + id, "/alerts", "/alerts/new/quiet", "/digests/new"} {
		assert.NotRegexp(t, "private|"+channeltest.Secret+"|<b>Ops", s.Get("/p/{project}"+path), path)
	}
	assert.Contains(t, tryForm(s, "/settings/channels/new", "name", "A", "kind", "mail", "mailboxes", "a@example.com").Body, "sends no mail")
}

func TestADigestHasThePanelsFiguresAndNoPeople(t *testing.T) {
	s := servertest.Start(t, twoWeeks()...)
	mailbox, viewer := mailtest.Install(t, &s.Store.Config), s.As(account.Viewer)
	chat, channelID := addChannel(t, s, channel.WeCom)
	require.NoError(t, workspace.AddDashboard(t.Context(), s.Project, "<i>Growth</i>",
		workspace.Tile{Name: "Users", Report: "active", Query: "filter=user:ne:someone@example.com"},
		workspace.Tile{Name: "Last 3 days", Report: "active", Query: "window=3&filter=os:eq:android", Show: "chart"},
		workspace.Tile{Name: "Everybody", Report: "people"},
		workspace.Tile{Name: "By person", Report: "trends", Query: "by=user"},
		workspace.Tile{Name: "Broken", Report: "active", Query: "filter=gone:set"}))
	board := workspaceOf(t, s).Dashboards[1].ID
	postForm(t, s, "/digests/new", "dashboard", board, "every", "week", "hour", "9", "channel", channelID)
	book, err := digest.Read(t.Context(), s.Project)
	require.NoError(t, err)
	at := "/digests/" + book.Digests[0].ID
	postForm(t, viewer, at+"/subscription", "subscribed", "true")
	postForm(t, s, at+"/send")

	path := "/p/" + s.Project.Name + "/dashboards/" + board + "/period/2025-06-02/2025-06-08"
	text := chat.Take()[0]
	assert.Equal(t, "["+s.Project.Name+"] <\u200bi>Growth<\u200b/i>: Jun 2 – Jun 8, 2025\nAgainst May 26 – Jun 1, 2025\n\n"+
		"Largest move: Users · Active users: 100 (↓50.0%)\nOS ios · 100% of the change\nThis group went from 100 to 0 users.\n\n"+
		"Users ▇▇▇▇▇▇▇▁▁▁▁▁▁▁\nUser is not (hidden)\n• Active users: 100 (↓50.0%)\n• New users: 0\n• Active per day: 100 (↓50.0%)\n\n"+
		"Last 3 days\nOS is android\n• Active in the last 3 days: 100 (±0.0%)\n\n"+
		"Broken\nThis cannot be shown as it was saved. Open it to see why.\n\n"+
		"Panels left out because they list or single out people: 2.\n"+mailtest.PublicURL+path, text)

	letters := mailbox.Take()
	require.Len(t, letters, 1)
	letter := letters[0]
	assert.Equal(t, viewer.Account.Email, letter.To)
	assert.NotRegexp(t, "person-|someone|By person|<i>|<svg|<script", letter.HTML)
	require.Len(t, letter.Images, 2)
	for name, picture := range letter.Images {
		assert.Contains(t, letter.HTML, `src="cid:`+name+`"`)
		_, err := png.Decode(strings.NewReader(picture))
		assert.NoError(t, err)
	}
	var pages []string
	for _, link := range regexp.MustCompile(`href="`+mailtest.PublicURL+`([^"]+)"`).FindAllStringSubmatch(letter.HTML, 2) {
		pages = append(pages, viewer.Get(html.UnescapeString(link[1])))
	}
	assert.Contains(t, pages[0], "This group went from 100 to 0 users.")
	assert.Contains(t, pages[1], "↓50.0%")
	assert.Contains(t, viewer.Get(path), "from=2025-06-02")
	assert.Contains(t, viewer.Get("/p/{project}/digests"), "Members · Delivered")

	postForm(t, s, "/dashboards/"+board+"/delete")
	assert.Contains(t, s.Get("/p/{project}/digests"), "No digests yet")
}

func previewInChat(t *testing.T, s *servertest.Server, every string, tiles ...workspace.Tile) string {
	require.NoError(t, workspace.AddDashboard(t.Context(), s.Project, workspace.NewID(), tiles...))
	boards := workspaceOf(t, s).Dashboards
	return s.Get("/p/{project}/digests/preview?as=text&every=" + every + "&dashboard=" + boards[len(boards)-1].ID)
}

func TestADigestComparesGroupsAndNamesTheDaysCompared(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, twoWeeks()...)
	text := previewInChat(t, s, "week",
		workspace.Tile{Name: "Lines", Report: "trends", Query: "by=os"},
		workspace.Tile{Name: "Bars", Report: "trends", Query: "by=os&interval=none&measure=users"},
		workspace.Tile{Name: "Days", Report: "lifecycle", Query: "interval=day"})
	assert.Contains(t, text, "android: 700 (±0.0%)")
	assert.Contains(t, text, "android: 100 (±0.0%)")
	assert.Contains(t, text, "Days\nSun, Jun 8, 2025 · Against Jun 1, 2025\n")

	text = previewInChat(t, s, "day", workspace.Tile{Name: "Weeks", Report: "active", Query: "interval=week"})
	assert.Contains(t, text, "Active users: 100 (↓50.0%)")
	assert.NotContains(t, text, "Largest move", "the week's move is not the day's")
}

func TestADigestSaysThatOrdersStopBeforeEventsDo(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, twoWeeks()...)
	shoptest.Load(t, s.Project, shoptest.Folder(t, shoptest.Files{
		"order_info.csv": "id,user_id,order_status,final_amount,create_time\n1,7,1002,10,2025-06-05 10:00:00\n",
	}))
	assert.Contains(t, previewInChat(t, s, "week", workspace.Tile{Name: "Paid", Report: "orders"}),
		"Orders may be missing: the latest is from Jun 5, 2025")
	assert.NotContains(t, previewInChat(t, s, "week", workspace.Tile{Name: "Users", Report: "active"}), "may be missing")
}

func TestEveryReportCanStandInADigest(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	tiles := []workspace.Tile{
		{Name: "Steps", Report: "funnel", Query: "step=page_view&step=pay"},
		{Name: "Sides", Report: "active", Query: "segment=os:eq:ios&segment=os:eq:android"},
		{Name: "Table", Report: "trends", Query: "by=os", Show: "table"},
	}
	for _, r := range reports.All() {
		tiles = append(tiles, workspace.Tile{Name: r.Name, Report: r.Name})
	}
	require.NoError(t, workspace.AddDashboard(t.Context(), s.Project, "All", tiles...))
	page := s.Get("/p/{project}/digests/preview?every=day&dashboard=" + workspaceOf(t, s).Dashboards[1].ID)
	assert.NotRegexp(t, `could not be worked out|ZgotmplZ|, previous period|>u\d+\b`, page)
	assert.Contains(t, page, "2. pay")
	assert.Contains(t, page, "/period/2025-06-04/2025-06-10?panel=", "one day tells nothing of retention")
}

var mailedToken = regexp.MustCompile(`(?m)^` + mailtest.PublicURL + `(/join/\w+)$`)

func TestInvitationsAndResetsGoByMail(t *testing.T) {
	s := servertest.Start(t)
	visitor, email := s.Visitor(), "new@"+s.Project.Name+".example"
	assert.Equal(t, http.StatusNotFound, visitor.Do(http.MethodGet, "/sign-in/reset", "").Status)
	mailbox := mailtest.Install(t, &s.Store.Config)
	follow := func() {
		letters := mailbox.Take()
		require.Len(t, letters, 1)
		assert.Equal(t, email, letters[0].To)
		joined := s.Visitor().Post(mailedToken.FindStringSubmatch(letters[0].Text)[1], url.Values{"password": {"a long test password"}})
		assert.Contains(t, joined.Body, email)
	}
	assert.Contains(t, s.Post("/p/{project}/settings", url.Values{"email": {email}, "role": {"viewer"}}).Body, "has been mailed to "+email)
	follow()

	visitor.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	ask := func(email string) servertest.Response {
		answer := visitor.Do(http.MethodPost, "/sign-in/reset", "email="+email,
			"Content-Type", "application/x-www-form-urlencoded", "Host", "other.example", "X-Forwarded-Host", "other.example")
		s.AwaitMail()
		answer.Header.Del("Date")
		return answer
	}
	assert.Equal(t, ask("nobody@example.com"), ask(email))
	follow()
	for range 8 {
		assert.Equal(t, http.StatusSeeOther, ask(email).Status)
	}
	assert.Len(t, mailbox.Take(), 2)
	assert.Equal(t, http.StatusTooManyRequests, ask("nobody@example.com").Status)

	member, err := s.Accounts.Find(t.Context(), email)
	require.NoError(t, err)
	s.Post("/accounts/"+member.ID+"/reset", url.Values{"email": {"other@example.com"}})
	follow()

	mailbox.Refuse("gone@example.com", 550)
	assert.Regexp(t, `The mail was not sent \(Refused with code 550\). Send this link`,
		s.Post("/p/{project}/settings", url.Values{"email": {"gone@example.com"}, "role": {"viewer"}}).Body)
}
