package alert_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/alert"
	"footfall/calendar"
	"footfall/channel"
	"footfall/config"
	"footfall/etl"
	"footfall/etl/shop"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/web"
	"footfall/web/i18n"
	"footfall/web/views"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var (
	at      = storetest.At
	watcher = alert.Watcher{Describe: web.NewAlertWords(i18n.English, views.All()).Message}
)

// fixture is a project whose webhook is a receiver on loopback.
type fixture struct {
	*testing.T
	project *store.Project
	address string

	mutex  sync.Mutex
	bodies []map[string]any
	answer http.HandlerFunc
}

func start(t *testing.T, zone string, events ...schema.Event) *fixture {
	f := &fixture{T: t, project: storetest.Project(t, zone)}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body map[string]any
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		f.mutex.Lock()
		f.bodies = append(f.bodies, body)
		answer := f.answer
		f.mutex.Unlock()
		if answer != nil {
			answer(w, r)
		}
	}))
	t.Cleanup(receiver.Close)
	f.address = receiver.URL
	// This is how the first release stored it.
	require.NoError(t, catalog.RecordsOf[string](f.project.Store.Catalog, "webhook").Put(t.Context(), f.project.Name+"/webhook", receiver.URL))
	if events != nil {
		storetest.Insert(t, f.project, events...)
	}
	return f
}

func (f *fixture) watch(name, query, column string, rule alert.Rule) {
	values, _ := url.ParseQuery(query)
	require.NoError(f, rule.Watching(f.Context(), f.project, name, values, column, at("2025-06-01 00:00:00")))
	f.put("", "A", rule)
}

func (f *fixture) put(id, name string, rule alert.Rule) {
	require.NoError(f, alert.Put(f.Context(), f.project, id, name, rule, at("2025-06-01 00:00:00")))
}

func (f *fixture) answerWith(answer http.HandlerFunc) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.answer = answer
}

// check returns the texts that the receiver got. The watcher holds no state, so each call is like one after a restart.
func (f *fixture) check(now time.Time) (texts []string) {
	require.NoError(f, watcher.Check(f.Context(), f.project, now))
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, body := range f.bodies {
		texts = append(texts, body["text"].(string)[len(f.project.Name)+3:])
	}
	f.bodies = nil
	return texts
}

func (f *fixture) board() *alert.Board {
	board, err := alert.Read(f.Context(), f.project)
	require.NoError(f, err)
	return board
}

func users(count int, moment time.Time, event string) (events []schema.Event) {
	for user := range count {
		events = append(events, schema.Event{Time: moment, User: fmt.Sprint("u", user), Name: event, OS: []string{"ios", "android"}[user%2]})
	}
	return events
}

func TestAThresholdFiresOnceForEachCompleteDay(t *testing.T) {
	t.Parallel()
	f := start(t, "Asia/Shanghai", append(users(6, at("2025-06-10 04:00:00"), "open"), users(2, at("2025-06-10 16:10:00"), "open")...)...)
	f.watch("active", "filter=os:eq:ios&by=city&days=7", "active_users", alert.Rule{Kind: alert.Below, Threshold: 4})

	assert.Empty(t, f.check(at("2025-06-10 15:59:00")), "the day is still running in Shanghai")
	assert.Empty(t, f.check(at("2025-06-10 16:30:00")), "late events may still come")
	assert.Equal(t, []string{"A: Active users (OS is ios) on Tue, Jun 10, 2025: 3, below 4."}, f.check(at("2025-06-10 17:00:00")))
	assert.Empty(t, f.check(at("2025-06-10 17:01:00")))

	edited := f.board().Alerts[0]
	edited.Rule.Threshold = 5
	f.put(edited.ID, "A", edited.Rule)
	assert.Empty(t, f.check(at("2025-06-10 17:02:00")), "an edit does not repeat the day")

	assert.Empty(t, f.check(at("2025-06-12 03:00:00")), "without later events, a nightly load may still bring the day")
	assert.Equal(t, []string{"A: Active users (OS is ios) on Wed, Jun 11, 2025: 1, below 5.", "A: Active users (OS is ios) on Thu, Jun 12, 2025: 0, below 5."},
		f.check(at("2025-06-13 04:00:00")), "days that were missed are judged too")

	require.NoError(t, alert.Pause(t.Context(), f.project, edited.ID, true))
	assert.Empty(t, f.check(at("2025-06-16 04:00:00")))
	require.NoError(t, alert.Pause(t.Context(), f.project, edited.ID, false))
	assert.Equal(t, []string{"A: Active users (OS is ios) on Sun, Jun 15, 2025: 0, below 5."}, f.check(at("2025-06-16 04:01:00")))
}

func TestTheUsualIsThatOfTheWeekday(t *testing.T) {
	t.Parallel()
	var events []schema.Event
	for day := at("2025-05-10 10:00:00"); day.Before(at("2025-06-11 00:00:00")); day = day.AddDate(0, 0, 1) {
		count := 10
		if day.Weekday() == time.Sunday {
			count = 2
		}
		count += map[string]int{"06-02": 30, "06-09": -3, "06-10": 3}[day.Format("01-02")]
		events = append(events, users(count, day, "open")...)
	}
	f := start(t, "UTC", events...)
	f.watch("trends", "event=open", "value", alert.Rule{Kind: alert.Fall, Percent: 30})
	f.watch("active", "", "active_users", alert.Rule{Kind: alert.Rise, Percent: 30})
	f.watch("active", "", "active_users", alert.Rule{Kind: alert.Unusual, Percent: 31})

	assert.Empty(t, f.check(at("2025-06-09 12:00:00")), "Sundays are always low")
	assert.Equal(t, []string{"A: Events (open) on Mon, Jun 9, 2025: 7, 30% below the usual 10."}, f.check(at("2025-06-10 12:00:00")), "one odd Monday does not count")
	assert.Equal(t, []string{"A: Active users on Tue, Jun 10, 2025: 13, 30% above the usual 10."}, f.check(at("2025-06-11 12:00:00")))
}

func TestAYoungProjectHasNoUsual(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC", append(users(1, at("2025-06-03 10:00:00"), "open"), users(9, at("2025-06-10 10:00:00"), "open")...)...)
	f.watch("active", "", "active_users", alert.Rule{Kind: alert.Unusual, Percent: 10})
	assert.Empty(t, f.check(at("2025-06-11 12:00:00")))
	assert.Equal(t, alert.Reading{Day: calendar.DayOf(at("2025-06-10 00:00:00")), Value: new(9.0)}, f.board().Alerts[0].State.Reading)
}

func TestAFunnelIsJudgedWhenItsWindowHasClosed(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC", append(users(4, at("2025-06-10 20:00:00"), "cart"), users(1, at("2025-06-11 19:00:00"), "pay")...)...)
	f.watch("funnel", "step=cart&step=pay", "rate_from_first", alert.Rule{Kind: alert.Below, Threshold: 0.5})
	assert.Empty(t, f.check(at("2025-06-11 23:00:00")))
	assert.Equal(t, []string{"A: Conversion (cart → pay) on Tue, Jun 10, 2025: 25.0%, below 50.0%."}, f.check(at("2025-06-12 12:00:00")))
	assert.Empty(t, f.check(at("2025-06-13 12:00:00")), "a day on which nobody began has no rate")
}

func TestMessagesUseReadableNames(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC", append(users(4, at("2025-06-10 20:00:00"), "cart"), users(1, at("2025-06-11 19:00:00"), "pay")...)...)
	require.NoError(t, f.project.EventNames().Set(t.Context(), "pay", catalog.EventName{Label: "Paid"}))
	f.watch("funnel", "step=cart&step=pay|gift&filter1=os:ne:tv", "rate_from_first", alert.Rule{Kind: alert.Below, Threshold: 0.5})
	assert.Empty(t, f.check(at("2025-06-11 23:00:00")))
	assert.Equal(t, []string{"A: Conversion (cart · OS is not tv → Paid or gift) on Tue, Jun 10, 2025: 25.0%, below 50.0%."}, f.check(at("2025-06-12 12:00:00")))
}

func TestPaidRevenueCanBeWatched(t *testing.T) {
	t.Parallel()
	f, folder := start(t, "UTC"), t.TempDir()
	for name, text := range map[string]string{
		"order_info.csv":   "id,user_id,order_status,final_amount,create_time\n1,7,1002,120.50,2025-06-10 09:00:00\n",
		"payment_info.csv": "id,order_id,user_id,total_amount,callback_time\n1,1,7,120.50,2025-06-10 09:05:00\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	_, err := shop.Load(t.Context(), f.project, folder, shop.Options{})
	require.NoError(t, err)
	f.watch("orders", "", "paid_amount", alert.Rule{Kind: alert.Above, Threshold: 100})
	assert.Equal(t, []string{"A: Paid revenue on Tue, Jun 10, 2025: 120.50, above 100.00."}, f.check(at("2025-06-11 12:00:00")))
}

func TestOnlyADailyFigureCanBeWatched(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC")
	for name, column := range map[string]string{"cube": "users", "retention": "rate", "active": "period", "nothing": "x"} {
		assert.EqualError(t, new(alert.Rule).Watching(t.Context(), f.project, name, nil, column, time.Now()), "This report has no such daily figure.", name)
	}
}

func TestABrokenAlertHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC", users(1, at("2025-06-10 10:00:00"), "open")...)
	f.put("", "Broken", alert.Rule{Kind: alert.Above, Report: "active", Query: "filter=gone:set", Column: "active_users"})
	f.watch("active", "", "new_users", alert.Rule{Kind: alert.Above})
	texts := f.check(at("2025-06-11 12:00:00"))
	require.Len(t, texts, 2)
	assert.Contains(t, texts[0], `Broken: This alert cannot be checked: filter: unknown field "gone"`)
	assert.Equal(t, "A: New users on Tue, Jun 10, 2025: 1, above 0.", texts[1])
	assert.Contains(t, f.board().Alerts[0].State.Problem, `unknown field "gone"`)
	assert.Empty(t, f.check(at("2025-06-11 13:00:00")), "it says so once")
}

func TestWhatFiredBeforeTheWebhookWasSetIsDelivered(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC", append(users(1, at("2025-06-01 10:00:00"), "open"), users(2, at("2025-06-10 10:00:00"), "open")...)...)
	require.NoError(t, channel.Delete(t.Context(), f.project, channel.FirstID))
	f.watch("active", "", "active_users", alert.Rule{Kind: alert.Above})
	f.put("", "Quiet", alert.Rule{Kind: alert.Quiet, Hours: 1, Source: "live: api"})
	for _, day := range []string{"02", "11", "12"} {
		assert.Empty(t, f.check(at("2025-06-"+day+" 12:00:00")))
	}
	require.NoError(t, alert.PutChannel(t.Context(), f.project, channel.FirstWebhook(f.address), at("2025-06-12 12:30:00")))
	assert.Equal(t, []string{"Quiet: HTTP API: no events yet.", "A: Active users on Tue, Jun 10, 2025: 2, above 0."},
		f.check(at("2025-06-12 12:31:00")), "what still holds or is recent, and not 1 June")
	require.NoError(t, alert.PutChannel(t.Context(), f.project, channel.FirstWebhook(f.address), at("2025-06-12 12:32:00")))
	assert.Empty(t, f.check(at("2025-06-12 12:33:00")))
}

func TestADeletedAlertIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC")
	f.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	f.put("", "A", alert.Rule{Kind: alert.Quiet, Hours: 1})
	require.Len(t, f.check(at("2025-06-10 00:00:00")), 1)
	require.NoError(t, alert.Delete(t.Context(), f.project, f.board().Alerts[0].ID))
	assert.Empty(t, f.check(at("2025-06-10 01:00:00")))
	assert.False(t, f.board().Messages[0].Deliveries.Pending())
}

func TestSilenceFiresOnceUntilItEnds(t *testing.T) {
	t.Parallel()
	live := schema.Event{Time: at("2025-06-10 08:00:00"), User: "u", Name: "open", Source: schema.Key("live: posthog")}
	f := start(t, "UTC", live, users(1, at("2025-06-10 10:00:00"), "open")[0], users(1, at("2025-07-01 00:00:00"), "wrong clock")[0])
	f.put("", "All", alert.Rule{Kind: alert.Quiet, Hours: 3})
	f.put("", "App", alert.Rule{Kind: alert.Quiet, Hours: 3, Source: "live: posthog"})

	assert.Empty(t, f.check(at("2025-06-10 10:59:00")))
	assert.Equal(t, []string{"App: PostHog SDKs: no events since Jun 10, 2025 08:00:00."}, f.check(at("2025-06-10 11:01:00")))
	assert.Equal(t, []string{"All: The whole project: no events since Jun 10, 2025 10:00:00."}, f.check(at("2025-06-10 13:01:00")))
	assert.Empty(t, f.check(at("2025-06-14 00:00:00")))
	storetest.Insert(t, f.project, users(1, at("2025-06-14 00:00:30"), "open")...)
	assert.Equal(t, []string{"All: The whole project: events are arriving again."}, f.check(at("2025-06-14 00:01:00")))
	assert.Len(t, f.check(at("2025-06-14 03:01:00")), 1, "it can fire again")
}

func TestAConfiguredFolderCanGoQuiet(t *testing.T) {
	f, folder := start(t, "UTC"), t.TempDir()
	f.project.Store.Config.Sources = []config.Source{{Project: f.project.Name, Path: folder}, {Project: "other", Path: "/other"}}
	sources, err := alert.Sources(t.Context(), f.project, time.Now())
	require.NoError(t, err)
	require.Equal(t, []string{folder}, sources)
	f.put("", "Logs", alert.Rule{Kind: alert.Quiet, Hours: 2, Source: folder})
	assert.Empty(t, f.check(at("2025-06-01 01:00:00")), "a new alert gives it its time")
	assert.Equal(t, []string{"Logs: " + folder + ": no events yet."}, f.check(time.Now()))

	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.csv"), []byte("time,user,event\n2025-06-10 10:00:00,u,open\n"), 0o600))
	_, err = etl.Load(t.Context(), f.project, []string{folder}, etl.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"Logs: " + folder + ": events are arriving again."}, f.check(time.Now()))
	assert.Len(t, f.check(time.Now().Add(121*time.Minute)), 1)
}

func TestRetriesAreBounded(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC")
	f.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	f.put("", "A", alert.Rule{Kind: alert.Quiet, Hours: 1})
	var sent []int
	for _, minute := range []int{0, 1, 2, 6, 35, 36, 155, 156, 1000} {
		if f.check(at("2025-06-10 00:00:00").Add(time.Duration(minute)*time.Minute)) != nil {
			sent = append(sent, minute)
		}
	}
	assert.Equal(t, []int{0, 1, 6, 36, 156}, sent)
	assert.Equal(t, channel.Outcome{Result: channel.Rejected, Status: 502}, f.board().Messages[0].Deliveries[0].Outcome)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	f := start(t, "UTC")
	f.put("", "<!channel> @here [a](b) & co", alert.Rule{Kind: alert.Quiet, Hours: 1})
	f.answerWith(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	assert.Contains(t, f.check(at("2025-06-10 00:01:00")), "&lt;!channel&gt; @\u200bhere [a]\u200b(b) &amp; co: The whole project: no events yet.")
	assert.Equal(t, channel.Outcome{Result: channel.Rejected, Status: 307}, f.board().Messages[0].Deliveries[0].Outcome)
	assert.Empty(t, f.check(at("2025-06-11 00:00:00")))
}
