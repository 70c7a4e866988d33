package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/storetest"
)

func TestPagesSuitAFirstShortFile(t *testing.T) {
	s := servertest.Start(t, threeDays()...)
	for _, name := range []string{"active", "trends", "lifecycle"} {
		assert.Contains(t, s.Get("/p/{project}/"+name), "Jun 13 – Jun 15, 2025", name)
	}
	assert.Contains(t, s.Get("/p/{project}/active?days=30"), "May 17 – Jun 15, 2025")
	assert.Contains(t, s.Get("/p/{project}/funnel"), "Try open → buy")

	visits := s.Get("/p/{project}/visits")
	assert.Contains(t, visits, "This report counts events called page_view.")
	assert.NotContains(t, visits, "Show all time")
}

func TestFunnelExampleOfAWebLogFollowsPages(t *testing.T) {
	view := func(at, page string) store.Event {
		return store.Event{Time: storetest.At("2025-06-14 " + at), User: "ann", Name: store.PageView, Page: page}
	}
	s := servertest.Start(t, view("09:00:00", "/"), view("09:01:00", "/"), view("09:02:00", "/prices"))
	assert.Contains(t, s.Get("/p/{project}/funnel"), "Try / → /prices")
}
