//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestBrowserErasesAPersonFromTheirTimeline(t *testing.T) {
	s := servertest.Start(t, schema.Event{Time: storetest.At("2025-03-01 10:00:00"), User: "ann & co", Account: "acct-41", Name: "login"})
	b := s.Browser()
	b.Open("/p/" + s.Project.Name + "/timeline?user=ann+%26+co")
	b.Follow(".person-actions .danger")
	assert.Equal(t, []string{"acct-41", "ann & co"}, b.Texts(".footprint .badge"))
	b.CheckAccessibility()
	b.Screenshot("privacy")
	servertest.Eval[bool](b, "!!(window.confirm = () => true)")
	b.Follow(".footprint .danger")
	assert.Equal(t, []string{"The person is erased, and their data is refused from now on."}, b.Texts(".note"))
	b.Follow(`.place-tabs a[href$="/project"]`)
	b.CheckAccessibility()
	b.Screenshot("project-settings")
}
