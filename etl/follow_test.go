package etl_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/etl"
	"footfall/store"
	"footfall/store/storetest"
)

func (s *site) inBackground(work func(context.Context) error) {
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- work(ctx) }()
	s.Cleanup(func() {
		stop()
		assert.NoError(s, <-ended)
	})
}

func (s *site) await(want, sql string) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); s.ask(sql) != want && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	require.Equal(s, want, s.ask(sql))
}

func TestFollowingSurvivesRotation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const pages = "SELECT (countIf(user_id != 'a'), arrayStringConcat(arraySort(groupArrayIf(page, user_id = 'a')))) FROM events"
	s.write("app.log", longLog(50_000, 1)+visit("a", "/1")+"192.0.2.1,a,2025-03-01 10:00:00,/")
	s.write("app.log.9", visit("a", "/old"))
	require.NoError(t, os.Chtimes(s.path("app.log.9"), time.Time{}, time.Now().Add(-time.Hour)))
	s.follow("app.log")
	s.await("(50000,'/1')", pages)
	s.extend("app.log", "2\n")
	s.await("(50000,'/1/2')", pages)

	s.extend("app.log", visit("a", "/3"))
	require.NoError(t, os.Rename(s.path("app.log"), s.path("app.log.1")))
	s.write("app.log", visit("a", "/4"))
	s.await("(50000,'/1/2/3/4')", pages)

	s.write("app.log-20250301.gz", visit("a", "/4")+visit("a", "/5"))
	s.write("app.log", visit("a", "/6"))
	s.await("(50000,'/1/2/3/4/5/6')", pages)
}

func TestConfiguredSourcesOutlastTheEngine(t *testing.T) {
	t.Parallel()
	data := storetest.Data(t)
	installation := storetest.Open(t, data)
	project, err := installation.CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	s := &site{T: t, project: project, folder: t.TempDir()}
	installation.Config.Sources = []config.Source{{Project: "shop", Path: s.folder, Set: map[string]string{"channel": "web"}}}
	s.inBackground(func(ctx context.Context) error { return etl.Watch(ctx, installation) })

	const counted = "SELECT count() FROM events WHERE channel = 'web'"
	s.write("a.log", visit("a", "/1"))
	s.await("1", counted)
	s.extend("a.log", visit("a", "/2"))
	s.write("b.log", visit("b", "/1"))
	storetest.KillEngine(t, data)
	require.Eventually(t, func() bool { return project.DB.Exec(t.Context(), "SELECT 1") == nil }, 30*time.Second, 100*time.Millisecond)
	s.await("3", counted)
}

func (s *site) follow(name string) {
	s.inBackground(func(ctx context.Context) error {
		_, err := etl.Follow(ctx, s.project, []string{s.path(name)}, etl.Options{})
		return err
	})
}

func TestFollowingCatchesUpOnRotationsThatItMissed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for age, name := range []string{"app.log", "app.log.1", "app.log.2", "app.log.3"} {
		s.write(name, visit("a", "/"+name))
		require.NoError(t, os.Chtimes(s.path(name), time.Time{}, time.Now().AddDate(0, 0, -age)))
	}
	s.load("app.log.2")
	s.follow("app.log")
	s.await("3", "SELECT count() FROM events")
	assert.Equal(t, "a:/app.log a:/app.log.1 a:/app.log.2", s.events())
}

func TestOwnHostsAreFoundLateAndOutlastRotation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	request := func(page, host string) string {
		return `192.0.2.1 - - [01/Mar/2025:10:00:00 +0000] "GET ` + page + ` HTTP/1.1" 200 1 "https://` + host + `/" "-"` + "\n"
	}
	const channels = "SELECT (count(), countIf(channel != '')) FROM events"
	s.write("access.log", request("/1", "shop.example")+request("/2", "search.example")+
		strings.Repeat(request("/"+strings.Repeat("x", 4000)+".js", "shop.example"), 600)+request("/a.css", "shop.example"))
	s.follow("access.log")
	s.await("(2,1)", channels)
	s.extend("access.log", request("/3", "blog.example")+request("/a.css", "blog.example"))
	s.await("(3,1)", channels)
	s.write("access.log", request("/4", "shop.example"))
	s.await("(4,1)", channels)
}
