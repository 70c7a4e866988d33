//go:build browser

package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
)

func TestBrowserScriptFollowsRoutesAndPageParameters(t *testing.T) {
	s := servertest.Start(t)
	require.NoError(t, s.Project.SetPageParameters(t.Context(), []string{"id"}))
	b := s.Browser()
	b.Open("/p/{project}/settings/project")
	b.Screenshot("project-settings")
	b.Open("/p/{project}/setup")
	b.Follow(".setup form button")
	visitShop(t, s, b, servertest.Eval[string](b, `document.querySelector(".ways code").textContent`))
	b.Until(`!footfall.q`)
	servertest.Eval[bool](b, `(async () => {
		for (const address of ["/?utm_medium=cpc", "#prices", "#/cart", "#/cart?x=1", "/p?id=1", "/p?id=1&x=2", "/p?id=2"]) {
			await new Promise((resume) => setTimeout(resume, 5));
			history.pushState(null, "", address);
		}
		return true;
	})()`)
	awaitEvents(t, s, "page, props['utm_medium']", "/shoes ", "/ cpc", "/#/cart cpc", "/p?id=1 ", "/p?id=2 ")
}
