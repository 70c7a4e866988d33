package server_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/server/servertest"
	"footfall/store/privacy"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// numberedEvents gives each event a user and a page of its own, a second apart.
func numberedEvents(prefix, start string, count int) (events []schema.Event) {
	for n := range count {
		events = append(events, schema.Event{
			Time: storetest.At(start).Add(time.Duration(n) * time.Second), Name: schema.PageView,
			User: fmt.Sprint(prefix, n), Page: fmt.Sprint("/", prefix, n),
		})
	}
	return events
}

// startDownload returns once the first bytes have come, and leaves the rest unread.
func startDownload(t *testing.T, s *servertest.Server, question string) io.Reader {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.Link(reportsAPI+question), nil)
	require.NoError(t, err)
	request.Header.Set("Accept-Encoding", "identity")
	response, err := s.Client.Do(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(t, http.StatusOK, response.StatusCode)
	return response.Body
}

// withMoreThanSocketsHold has 30 MB of raw data.
func withMoreThanSocketsHold(t *testing.T) *servertest.Server {
	events := numberedEvents("u", "2025-06-10 10:00:00", 15_000)
	for i := range events {
		events[i].Referrer = strings.Repeat("r", 2000)
	}
	return servertest.Start(t, events...)
}

func TestADownloadIsOfOneState(t *testing.T) {
	t.Parallel()
	s := withMoreThanSocketsHold(t)
	file := startDownload(t, s, "rows.csv")
	storetest.Insert(t, s.Project, numberedEvents("late", "2025-06-10 09:59:00", 100)...)
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 1+15_000)
	for n, record := range records[1:] {
		require.Equal(t, fmt.Sprint("u", n), record[1])
	}

	body := s.Get(reportsAPI + "users.parquet")
	users, err := parquet.OpenFile(strings.NewReader(body), int64(len(body)))
	require.NoError(t, err)
	assert.EqualValues(t, 15_100, users.NumRows())
}

func TestDownloadsTakeTurnsAndOneThatStallsIsDropped(t *testing.T) {
	t.Parallel()
	s := withMoreThanSocketsHold(t)
	s.LimitDownloads(time.Hour, 100*time.Millisecond)
	file := startDownload(t, s, "rows.csv")
	for _, question := range []string{"active.csv", "active?limit=10001"} {
		refused := s.Do(http.MethodGet, reportsAPI+question, "")
		assert.Equal(t, http.StatusServiceUnavailable, refused.Status)
		assert.Contains(t, refused.Body, "Too many downloads")
	}
	assert.Contains(t, s.Get(reportsAPI+"active"), `"active_users":15000`)
	_, err := io.Copy(io.Discard, file)
	require.NoError(t, err)

	impatient := servertest.StartOn(t, s.Store)
	impatient.Project = s.Project
	impatient.LimitDownloads(time.Second, time.Minute)
	file = startDownload(t, impatient, "rows.csv")
	assert.Contains(t, impatient.Get(reportsAPI+"active.csv"), ",15000,")
	_, err = io.Copy(io.Discard, file)
	assert.Error(t, err, "a part must not pass for the whole")
}

func TestPagesNeitherRepeatNorSkipWhileEventsArrive(t *testing.T) {
	t.Parallel()
	for question, column := range map[string]string{
		"rows?": "user", "users?": "user", "trends?interval=none&by=page&": "page", "visits?interval=none&by=page&": "page",
	} {
		t.Run(question, func(t *testing.T) {
			t.Parallel()
			first := numberedEvents("u", "2025-06-10 10:00:00", 25)
			s, times := servertest.Start(t, first...), map[string]int{}
			for offset, round := 0, 0; ; round++ {
				var page struct {
					Rows []map[string]any
					Meta report.Meta
				}
				require.NoError(t, json.Unmarshal([]byte(s.Get(fmt.Sprint(reportsAPI, question, "limit=10&offset=", offset))), &page))
				for _, row := range page.Rows {
					times[strings.TrimPrefix(row[column].(string), "/")]++
				}
				if offset = page.Meta.NextOffset; !page.Meta.Truncated {
					break
				}
				// These come before the rows so far: by time, and by their page's number of views.
				late := numberedEvents(fmt.Sprint("late", round, "-"), fmt.Sprintf("2025-06-10 09:%d:00", 50-round), 3)
				for i := range late {
					late[i].Page = fmt.Sprint("/u", 7+i)
				}
				storetest.Insert(t, s.Project, late...)
			}
			for _, e := range first {
				assert.Equal(t, 1, times[e.User], e.User)
			}
		})
	}
}

func TestPagesRepeatNoEventOfAVisitorWhoSignsInAndKeepNoErasedOne(t *testing.T) {
	t.Parallel()
	events := numberedEvents("u", "2025-06-10 10:00:00", 8)
	events[0].User, events[0].Anonymous = "", "v"
	s := servertest.Start(t, events...)
	users := func(offset int) string {
		body := s.Get(fmt.Sprint(reportsAPI, "rows?from=2025-06-10&to=2025-06-10&limit=2&offset=", offset))
		return strings.Join(regexp.MustCompile(`"user":"\w+"`).FindAllString(body, -1), " ")
	}
	require.Equal(t, `"user":"v" "user":"u1"`, users(0))
	storetest.Insert(t, s.Project, schema.Event{Time: storetest.At("2025-06-11 10:00:00"), User: "ann", Anonymous: "v", Name: "e"})
	require.Equal(t, `"user":"u2" "user":"u3"`, users(2))
	_, err := privacy.Erase(t.Context(), s.Project, "u4")
	require.NoError(t, err)
	assert.Equal(t, `"user":"u5" "user":"u6"`, users(4))
}
