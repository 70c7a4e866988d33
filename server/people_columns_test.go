package server_test

import (
	"context"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// withSeats has three users, of whom Ann signs in on her second day and Cy has no properties.
func withSeats(t *testing.T) *servertest.Server {
	event := func(user, day, account, source string) schema.Event {
		return schema.Event{
			User: user, Name: "open", Time: storetest.At("2025-06-" + day + " 10:00:00"), Account: account, OS: "ios",
			Props: []schema.Prop{{Name: "source", Value: source}},
		}
	}
	events := []schema.Event{
		event("ann", "10", "", "ads"), event("ann", "11", "acme", "mail"), event("bob", "12", "", "blog"), event("cy", "13", "", ""),
	}
	s := servertest.Start(t, events...)
	block := s.Project.NewBlock()
	for i, seats := range []string{"1", "10", "9"} {
		block.SetTraits(&events[i], []schema.Prop{{Name: "seats", Value: seats}})
	}
	require.NoError(t, s.Project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
	return s
}

func TestPeopleListsShowChosenColumns(t *testing.T) {
	t.Parallel()
	s := withSeats(t)
	const api = "/api/v1/projects/{project}/reports/people"
	days := regexp.MustCompile(`(?m)^\x{feff}?([^,]*)(,[^,\r\n]*){3}|\r`)
	csv := func(query string) string { return days.ReplaceAllString(s.Get(api+".csv?"+query), "$1") }
	assert.Equal(t, "user,user.seats,account,prop.source,os\nann,10,acme,ads,ios\nbob,9,,blog,ios\ncy,,,,ios\n",
		csv("columns=user.seats,account,prop.source,os&sort=-user.seats"))
	assert.Equal(t, "user,user.seats\nbob,9\n", csv("columns=user.seats&of=active&query=to%3D2025-06-12%26days%3D1&count=active_users"))
	assert.Equal(t, "user\ncy\n", csv("columns=none&limit=1"))
	for _, columns := range []string{"user", "segment", "colour", "os,os"} {
		response := s.Do(http.MethodGet, api+"?columns="+columns, "")
		assert.Equal(t, http.StatusBadRequest, response.Status, columns)
		assert.Contains(t, response.Body, "columns")
	}
}
