package etl_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/store"
	"footfall/store/storetest"
)

// everything sums up each table that a load fills.
const everything = `SELECT (
	(SELECT (count(), sum(cityHash64(user, time, seq, page, source))) FROM events),
	(SELECT (count(), sum(cityHash64(day, user, toString(precedence)))) FROM user_days FINAL),
	(SELECT (count(), sum(cityHash64(day, user, toString(precedence)))) FROM first_events FINAL),
	(SELECT (count(), sum(cityHash64(word, user, bits))) FROM day_masks FINAL),
	(SELECT (count(), sum(cityHash64(user, time, page_views))) FROM sessions),
	(SELECT (sum(lines), sum(events)) FROM spans),
	(SELECT (count(), sum(line)) FROM rejects))`

func TestKillsChangeNoNumber(t *testing.T) {
	data := storetest.Data(t)
	installation := storetest.Open(t, data)
	folder := t.TempDir()
	open := func(name string) *site {
		project, err := installation.CreateProject(t.Context(), store.ProjectInfo{Name: name, Timezone: "UTC"})
		require.NoError(t, err)
		return &site{T: t, project: project, folder: folder}
	}
	clean := open("clean")
	clean.write("log", strings.Repeat(longLog(5000, 20)+"broken\n"+strings.Repeat(visit("wide", "/"+strings.Repeat("x", 4000)), 1000), 5))
	clean.load("log")

	// interrupt starts a loader and returns once it has opened a batch, and a little later each round.
	interrupt := func(s *site, round int) (*exec.Cmd, <-chan error) {
		loader, ended := s.startLoader(childJob{Paths: []string{s.path("log")}, BatchSize: 1}, batchOpened)
		time.Sleep(time.Duration(round*round*7) * time.Millisecond)
		return loader, ended
	}

	t.Run("of the loader", func(t *testing.T) {
		s, killed := open("loader"), 0
		for round := range 7 {
			loader, ended := interrupt(s, round)
			if _ = loader.Process.Kill(); <-ended != nil {
				killed++
			}
		}
		s.load("log")
		assert.Positive(t, killed)
		assert.Equal(t, clean.ask(everything), s.ask(everything))
	})
	t.Run("of the engine", func(t *testing.T) {
		s := open("engine")
		_, ended := interrupt(s, 3)
		storetest.KillEngine(t, data)
		require.NoError(t, <-ended, "the loader waits for the engine")
		assert.Equal(t, clean.ask(everything), s.ask(everything))
	})
}

func TestAKilledLoaderLeavesNoSecondVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// Its first batch adds rows and shows nothing wrong. The second has the rows that were changed.
	wide := strings.Repeat(visit("wide", "/"+strings.Repeat("x", 4000)), 1100)
	s.write("log", longLog(50, 1))
	s.write("mended", strings.ReplaceAll(longLog(50, 1), "/products", "/goods"))
	s.write("longer", wide+strings.ReplaceAll(longLog(50, 1), "/products", "/goods"))
	s.load("log")
	for _, name := range []string{"mended", "longer"} {
		loader, ended := s.startLoader(childJob{Paths: []string{s.path(name)}, BatchSize: 1}, batchStored)
		_ = loader.Process.Kill()
		s.Log("interrupted:", <-ended)
		require.NoError(t, etl.Recover(t.Context(), s.project))
		assert.Equal(t, "0", s.ask("SELECT countIf(page LIKE '/goods%') FROM events"), name)
		_, err := s.try(name)
		require.ErrorContains(t, err, "changed copy of "+s.path("log"), name)
		assert.Equal(t, "50", s.ask("SELECT count() FROM events"), name)
	}
}
