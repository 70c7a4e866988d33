//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

func TestBrowserLookupsAreUploadedReplacedAndDeleted(t *testing.T) {
	b := withFourWorkspaces(t).Browser()
	b.Open("/p/{project}/lookups")
	b.Screenshot("lookups-empty")
	dropFile(b, "Companies 2025.csv", "plan,workspace,since\npro,w0,2025-01-31\npro,w1,2025-02-01\n<b>free</b>,w2,\n")
	assert.Equal(t, []string{"Name the field that the table joins on, such as prop.workspace or item"},
		b.Texts(".preview .error"))
	chooseInPreview(b, "key", "workspace")
	assert.Equal(t, "prop.workspace", servertest.Eval[string](b, `document.querySelector("[name=on]").value`))
	chooseInPreview(b, "table", "company")
	assert.Equal(t, []string{"w2", "<b>free</b>", ""}, b.Texts(".lookup-rows tbody tr:last-child > *"))
	b.CheckAccessibility()
	b.Screenshot("lookups-preview")

	loadPreviewed(b, "[data-load]")
	assert.Equal(t, []string{"3", "prop.workspace", "75.0%"}, b.Texts(".lookup-figures .value"))
	b.Screenshot("lookups-loaded")
	b.Follow("#open-table")
	assert.Equal(t, []string{"company.plan", "Text", "company.since", "Time"}, b.Texts(".lookup-fields tbody tr > *"))
	assert.Equal(t, []string{"w3"}, b.Texts("#missing code"))
	b.CheckAccessibility()
	b.Screenshot("lookups-table")

	dropFile(b, "newer.csv", "workspace,plan\nw3,team\nw3,pro\n")
	assert.Equal(t, []string{`This file cannot be loaded: line 3: the key "w3" is repeated from line 2.`},
		b.Texts(".preview .error"))
	b.Open("/p/{project}/lookups/entry?name=company")
	dropFile(b, "newer.csv", companiesFile)
	assert.Equal(t, []string{"This replaces the table company and its 3 rows at once, in all history."}, b.Texts("#replacing"))
	loadPreviewed(b, "[data-load]")
	b.Open("/p/{project}/lookups")
	assert.Equal(t, []string{"2", "50.0%", "–"}, b.Texts("#lookups td.number"))
	b.CheckAccessibility()
	b.Screenshot("lookups")

	b.Resize(390, 800)
	b.Follow("#lookups tbody a")
	b.Screenshot("lookups-phone")
	servertest.Eval[bool](b, `(window.confirm = (text) => text.includes("2 rows and 3 fields"), true)`)
	b.Follow("#delete button")
	assert.Equal(t, []string{"No lookup tables yet"}, b.Texts(".empty h2"))
}
