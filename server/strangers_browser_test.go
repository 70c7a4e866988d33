//go:build browser

package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBrowserShowsAVisitorTotalsOnly(t *testing.T) {
	t.Parallel()
	b := withPlantedPeople(t).Visitor().Browser()
	for _, page := range []string{"", "/pages"} {
		b.Open("/p/{project}" + page)
		b.Screenshot("visitor" + strings.ReplaceAll(page, "/", "-"))
		text := b.Texts("body")[0]
		assert.Empty(t, planted.FindString(text), page)
		assert.Contains(t, text, "/unsubscribe/(hidden", page)
		assert.NotContains(t, text, "Only members", page)
	}
}
