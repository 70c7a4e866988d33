//go:build browser

package server_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

const searchField = ".finder input"

func TestBrowserSearchesByKeyboard(t *testing.T) {
	b := servertest.Start(t, tenDays()...).Browser()
	search := func(typed string) {
		servertest.Eval[bool](b, `dispatchEvent(new KeyboardEvent("keydown", {key: "k", ctrlKey: true}))`)
		b.Type(searchField, typed)
		b.Until(`document.querySelector("#findings").ariaBusy === "false"`)
	}
	active := func() string {
		return servertest.Eval[string](b, `document.getElementById(document.activeElement.getAttribute("aria-activedescendant")).querySelector("span").textContent`)
	}
	b.Open("/p/{project}/retention")
	search("u1")
	assert.Equal(t, []string{"u1", "u10"}, b.Texts("[role=option] span"))
	assert.Equal(t, []string{"Results: 2"}, b.Texts(".finder [role=status]"))
	b.CheckAccessibility()
	b.Type(searchField, kb.ArrowUp)
	assert.Equal(t, "u10", active())
	b.Navigating(func() { b.Type(searchField, kb.Enter) })
	assert.Equal(t, "user=u10", b.Query())

	search("nothing like it")
	assert.Equal(t, []string{"Nothing found"}, b.Texts(".finder [role=status]"))
	b.CheckAccessibility()
	b.Type(searchField, kb.Escape)
	b.Until(`!document.querySelector(".finder").open`)

	b.Resize(390, 800)
	b.Open("/p/{project}/retention")
	b.Click("[data-open-search]")
	b.Navigating(func() { b.Type(searchField, "pay"+kb.Enter) })
	assert.Equal(t, "event=pay", b.Query(), "Enter waits for what was typed")
}

func TestBrowserChoosesColumnsOfPeople(t *testing.T) {
	b := withSeats(t).Browser()
	b.Open("/p/{project}/people")
	b.Click("[data-picker=columns] summary")
	b.CheckAccessibility()
	b.Navigating(func() { b.Type("[data-picker=columns] input", "seats"+kb.Enter) })
	assert.Equal(t, "columns=os,user.seats", b.Query())
	b.Click("[data-picker=columns] summary")
	b.Follow(".columns .pill a")
	assert.Equal(t, "columns=user.seats", b.Query())
	assert.Equal(t, []string{"9", "10"}, b.Texts("tbody td:last-child")[1:])
}
