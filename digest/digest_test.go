package digest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/alert"
	"footfall/backup"
	"footfall/channel"
	"footfall/channel/channeltest"
	"footfall/digest"
	"footfall/etl/shop/shoptest"
	"footfall/mail/mailtest"
	"footfall/query"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/workspace"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var at = storetest.At

// fixture has one digest for one webhook. Its times are written in UTC.
type fixture struct {
	*testing.T
	*channeltest.Service
	project *store.Project
	digest  *digest.Digest
	fault   error
}

func start(t *testing.T, p *store.Project, every query.Interval, hour int, now string) *fixture {
	f := &fixture{T: t, Service: channeltest.Start(t, channel.Webhook, httptest.NewServer), project: p}
	require.NoError(t, channel.Put(t.Context(), p, channel.FirstWebhook(f.Address)))
	f.digest = &digest.Digest{Dashboard: "health", Every: every, Hour: hour, Channels: []string{channel.FirstID}}
	f.put(now)
	return f
}

func (f *fixture) put(now string) {
	require.NoError(f, digest.Put(f.Context(), f.project, f.digest, at(now)))
}

// sender holds no state, so each use of it is like one after a restart.
func (f *fixture) sender() digest.Sender {
	return digest.Sender{Compose: func(_ context.Context, _ *store.Project, _ *digest.Digest, i *digest.Issue, _ time.Time) (channel.Message, error) {
		return channel.Message{
			ID: i.ID, Text: fmt.Sprint(i.Period.From, " ", i.Period.To),
			Payload: func(text string) any { return map[string]string{"text": text} },
		}, f.fault
	}}
}

func (f *fixture) check(now string) []string {
	require.NoError(f, f.sender().Check(f.Context(), f.project, at(now)))
	return f.Take()
}

func days(days ...string) (texts []string) {
	for _, day := range days {
		texts = append(texts, day+" "+day)
	}
	return texts
}

func TestEachPeriodIsSentOnceAtItsLocalHour(t *testing.T) {
	t.Parallel()
	for every, want := range map[query.Interval][3]string{
		query.Daily:   {"2025-06-10 23:59:00", "2025-06-11 00:00:00", "2025-06-10 2025-06-10"},
		query.Weekly:  {"2025-06-15 23:59:00", "2025-06-16 00:00:00", "2025-06-09 2025-06-15"},
		query.Monthly: {"2025-06-30 23:59:00", "2025-07-01 00:00:00", "2025-06-01 2025-06-30"},
	} {
		f := start(t, storetest.Project(t, "Asia/Shanghai"), every, 8, "2025-06-10 03:00:00")
		assert.Empty(t, f.check(want[0]), every)
		assert.Equal(t, want[2:], f.check(want[1]), every)
		assert.Empty(t, f.check(want[1]), every)
	}
}

func TestSummerTimeNeitherDropsNorRepeats(t *testing.T) {
	t.Parallel()
	spring := start(t, storetest.Project(t, "America/New_York"), query.Daily, 2, "2025-03-08 12:00:00")
	assert.Empty(t, spring.check("2025-03-09 06:59:00"), "it is 1:59")
	assert.Equal(t, days("2025-03-08"), spring.check("2025-03-09 07:00:00"), "it is 3:00, and 2:00 never came")
	assert.Equal(t, days("2025-03-09"), spring.check("2025-03-10 06:00:00"))

	autumn := start(t, storetest.Project(t, "America/New_York"), query.Daily, 1, "2025-11-01 12:00:00")
	assert.Equal(t, days("2025-11-01"), autumn.check("2025-11-02 05:00:00"))
	assert.Empty(t, autumn.check("2025-11-02 06:00:00"), "it is 1:00 again")

	midnight := start(t, storetest.Project(t, "America/Santiago"), query.Daily, 0, "2025-09-06 12:00:00")
	assert.Empty(t, midnight.check("2025-09-07 03:59:00"))
	assert.Equal(t, days("2025-09-06"), midnight.check("2025-09-07 04:00:00"))
}

func TestDowntimeIsCaughtUpAndAWrongClockDoesNoLastingHarm(t *testing.T) {
	t.Parallel()
	f := start(t, storetest.Project(t, "UTC"), query.Daily, 8, "2025-06-10 09:00:00")
	assert.Equal(t, days("2025-06-10", "2025-06-11", "2025-06-12"), f.check("2025-06-14 07:00:00"))
	assert.Empty(t, f.check("2025-06-12 08:00:00"), "the clock is set back")
	assert.Empty(t, f.check("2025-06-13 08:00:00"))
	assert.Len(t, f.check("2031-01-01 08:00:00"), 7, "the clock is far ahead")
	assert.Equal(t, days("2025-06-13"), f.check("2025-06-14 08:00:00"), "and right again")
}

func TestEditsAndPausesRepeatNothing(t *testing.T) {
	t.Parallel()
	f := start(t, storetest.Project(t, "UTC"), query.Daily, 8, "2025-06-10 07:00:00")
	assert.Equal(t, days("2025-06-09"), f.check("2025-06-10 08:00:00"))
	f.digest.Hour = 10
	f.put("2025-06-10 09:00:00")
	assert.Empty(t, f.check("2025-06-10 10:00:00"))

	require.NoError(t, digest.Pause(t.Context(), f.project, f.digest.ID, true, at("2025-06-10 11:00:00")))
	assert.Empty(t, f.check("2025-06-12 10:00:00"))
	require.NoError(t, digest.Pause(t.Context(), f.project, f.digest.ID, false, at("2025-06-13 09:00:00")))
	require.NoError(t, f.sender().SendNow(t.Context(), f.project, f.digest.ID, at("2025-06-13 09:30:00")))
	assert.Equal(t, days("2025-06-12"), f.Take())
	assert.Equal(t, days("2025-06-12"), f.check("2025-06-13 10:00:00"), "sending now leaves the schedule alone")
}

func TestAnIssueWaitsForItsDataUntilNoon(t *testing.T) {
	t.Parallel()
	f := start(t, storetest.Project(t, "UTC"), query.Daily, 8, "2025-06-10 09:00:00")
	load := func(moment string) {
		storetest.Insert(t, f.project, schema.Event{Time: at(moment), User: "u", Name: "open"})
	}
	load("2025-06-09 23:50:00")
	assert.Empty(t, f.check("2025-06-11 08:00:00"))
	load("2025-06-10 23:50:00")
	assert.Equal(t, days("2025-06-10"), f.check("2025-06-11 09:00:00"))
	assert.Empty(t, f.check("2025-06-12 11:59:00"))
	assert.Equal(t, days("2025-06-11"), f.check("2025-06-12 12:00:00"))
}

func TestFreshEventsDoNotVouchForOrders(t *testing.T) {
	t.Parallel()
	f := start(t, storetest.Project(t, "UTC"), query.Daily, 8, "2025-06-10 09:00:00")
	loadOrder := func(moment string) {
		shoptest.Load(t, f.project, shoptest.Folder(t, shoptest.Files{
			"order_info.csv": "id,user_id,order_status,final_amount,create_time\n1,7,1002,10," + moment + "\n",
		}))
	}
	loadOrder("2025-06-10 10:00:00")
	storetest.Insert(t, f.project, schema.Event{Time: at("2025-06-12 07:00:00"), User: "u", Name: "open"})
	assert.Equal(t, days("2025-06-10"), f.check("2025-06-11 08:00:00"), "this dashboard reads no orders")

	require.NoError(t, workspace.AddDashboard(t.Context(), f.project, "Sales", workspace.Tile{Name: "Paid", Report: "orders"}))
	w, err := workspace.Read(t.Context(), f.project)
	require.NoError(t, err)
	f.digest.Dashboard = w.Dashboards[1].ID
	f.put("2025-06-11 09:00:00")
	assert.Empty(t, f.check("2025-06-12 08:00:00"))
	loadOrder("2025-06-12 08:30:00")
	assert.Equal(t, days("2025-06-11"), f.check("2025-06-12 09:00:00"))
}

func TestAListedAddressThatJoinsLaterStopsWithItsAccess(t *testing.T) {
	f := start(t, storetest.Project(t, "UTC"), query.Daily, 8, "2025-06-10 07:00:00")
	ctx, email := t.Context(), "ann@"+f.project.Name+".example"
	server, accounts := mailtest.Install(t, &f.project.Store.Config), account.Open(f.project.Store)
	team := &channel.Channel{Named: workspace.Named{Name: "Team"}, Kind: channel.Mail}
	require.NoError(t, team.SetMailboxes(ctx, f.project, email+", guest@example.com", nil))
	require.NoError(t, channel.Put(ctx, f.project, team))
	f.digest.Channels = []string{team.ID}
	f.put("2025-06-10 07:00:00")

	ann, err := accounts.Create(ctx, email, "", false)
	require.NoError(t, err)
	require.NoError(t, accounts.SetRole(ctx, ann.ID, f.project.Name, account.Viewer))
	require.NoError(t, alert.Watcher{}.Check(ctx, f.project, at("2025-06-10 07:01:00")))
	require.NoError(t, accounts.SetRole(ctx, ann.ID, f.project.Name, ""))
	f.check("2025-06-10 08:00:00")
	got := server.Take()
	require.Len(t, got, 1)
	assert.Equal(t, "guest@example.com", got[0].To)
}

func TestFailuresAreTriedAgain(t *testing.T) {
	t.Parallel()
	f := start(t, storetest.Project(t, "UTC"), query.Daily, 8, "2025-06-10 07:00:00")
	f.fault = errors.New("the database is away")
	require.ErrorIs(t, f.sender().Check(t.Context(), f.project, at("2025-06-10 08:00:00")), f.fault)
	f.fault = nil
	f.Override(channeltest.Answering(503, ""))
	assert.Empty(t, f.check("2025-06-10 08:01:00"))
	f.Override(nil)
	assert.Empty(t, f.check("2025-06-10 08:05:00"))
	assert.Equal(t, days("2025-06-09"), f.check("2025-06-10 08:06:00"))
	assert.Empty(t, f.check("2025-06-10 23:00:00"))
}

func TestAMemberWhoLosesAccessGetsNoMore(t *testing.T) {
	f := start(t, storetest.Project(t, "UTC"), query.Daily, 8, "2025-06-10 07:00:00")
	server, accounts := mailtest.Install(t, &f.project.Store.Config), account.Open(f.project.Store)
	for _, name := range []string{"ann", "bob", "cy"} {
		member, err := accounts.Create(t.Context(), name+"@"+f.project.Name+".example", "", false)
		require.NoError(t, err)
		require.NoError(t, accounts.SetRole(t.Context(), member.ID, f.project.Name, account.Viewer))
		f.digest.Members = append(f.digest.Members, member.ID)
		server.Refuse(member.Email, 451)
	}
	f.put("2025-06-10 07:00:00")
	f.check("2025-06-10 08:00:00")

	require.NoError(t, accounts.SetRole(t.Context(), f.digest.Members[1], f.project.Name, ""))
	require.NoError(t, digest.Subscribe(t.Context(), f.project, f.digest.ID, f.digest.Members[2], false))
	for _, name := range []string{"ann", "bob", "cy"} {
		server.Refuse(name+"@"+f.project.Name+".example", 0)
	}
	for _, now := range []string{"2025-06-10 08:01:00", "2025-06-11 08:00:00"} { // the retry, and the next issue
		f.check(now)
		got := server.Take()
		require.Len(t, got, 1)
		assert.Equal(t, "ann@"+f.project.Name+".example", got[0].To)
	}
}

func TestDigestsAndChannelsAreBackedUpAndGoWithTheirOwners(t *testing.T) {
	ctx, s, file := t.Context(), storetest.Open(t, storetest.Data(t)), filepath.Join(t.TempDir(), "backup")
	p, err := s.CreateProject(ctx, store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	f := start(t, p, query.Daily, 8, "2025-06-10 07:00:00")
	require.Len(t, f.check("2025-06-10 08:00:00"), 1)
	_, err = backup.Write(ctx, s, file)
	require.NoError(t, err)

	require.NoError(t, workspace.DeleteDashboard(ctx, p, "health"))
	assert.Empty(t, f.check("2025-06-11 08:00:00"))
	require.NoError(t, p.Delete(ctx))
	for _, kind := range []string{"digests", "channels"} {
		left, err := catalog.RecordsOf[any](s.Catalog, kind).List(ctx, "")
		require.NoError(t, err)
		assert.Empty(t, left, kind)
	}

	_, err = backup.Restore(ctx, s, file, true)
	require.NoError(t, err)
	f.project, err = s.Project(ctx, "shop")
	require.NoError(t, err)
	assert.Equal(t, days("2025-06-10"), f.check("2025-06-11 08:00:00"))
}
