package etl_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		const latest = "SELECT max(number) FROM journal"
		before, ended := s.ask(latest), make(chan error, 1)
		loader := exec.CommandContext(t.Context(), os.Args[0])
		loader.Env = append(os.Environ(), childVariable+"="+strings.Join([]string{data, installation.Config.ClickHouse.Cluster, s.project.Name, s.path("log")}, "\n"))
		loader.Stderr = os.Stderr
		require.NoError(t, loader.Start())
		go func() { ended <- loader.Wait() }()
		for s.ask(latest) == before && len(ended) == 0 {
			time.Sleep(2 * time.Millisecond)
		}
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
