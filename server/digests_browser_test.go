//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/channel"
	"footfall/server/servertest"
)

func TestBrowserPreviewsSavesAndSendsADigest(t *testing.T) {
	s := servertest.Start(t, twoWeeks()...)
	chat, _ := addChannel(t, s, channel.Slack)
	b := s.Browser()
	const preview = `document.querySelector("iframe").contentDocument.body?.innerText`
	b.Open("/p/{project}/dashboards/health")
	b.Follow("#digest")
	b.Until(preview + `?.includes("Weekly digest")`)
	setField(b, "#digest-form [name=every]", "day")
	setField(b, "[name=as]", "text")
	b.Until(preview + `?.includes("] Product health: Jun 8, 2025")`)
	b.Click("#digest-form [name=channel]")
	b.Follow("#digest-form .primary")
	assert.Equal(t, []string{"Every day at 09:00 · Ops"}, b.Texts("#digest-list small"))

	servertest.Eval[bool](b, `delete document.querySelector(".send-now").form.dataset.confirm`)
	b.Follow(".send-now")
	assert.Equal(t, []string{"Ops · Delivered"}, b.Texts("#history .said"))
	assert.Len(t, chat.Take(), 1)
	checkEveryLook(b, "digests")
}
