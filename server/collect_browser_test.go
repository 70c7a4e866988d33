//go:build browser

package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

var sdkScripts = map[string]string{
	"/posthog.js":   "posthog-js/dist/array.js",
	"/mixpanel.js":  "mixpanel-browser/dist/mixpanel.umd.js",
	"/amplitude.js": "@amplitude/analytics-browser/lib/scripts/amplitude-min.umd.js",
}

// visitShop opens a page of another site. Its policy turns a request to any third host into a console error.
func visitShop(t *testing.T, s *servertest.Server, b *servertest.Browser, head string) {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if script := sdkScripts[r.URL.Path]; script != "" {
			http.ServeFile(w, r, filepath.Join(storetest.Root(), "node_modules", script))
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline' "+s.URL)
		fmt.Fprint(w, "<!doctype html><title>Shop</title>", head)
	}))
	t.Cleanup(shop.Close)
	_, err := chromedp.Run(b.Ctx, chromedp.Navigate(shop.URL+"/shoes?utm_source=mail"))
	require.NoError(t, err)
}

var visitColumns = "event, page, channel, os, platform, user_id = 'ann', " + sample.Trait("plan")

func TestBrowserPostHog(t *testing.T) {
	s, key := startWithWriteKey(t)
	b := s.Browser()
	// posthog-js takes a headless browser for a robot.
	visitShop(t, s, b, fmt.Sprintf(`<script src="/posthog.js"></script>
		<script>posthog.init(%q, {api_host: %q, opt_out_useragent_filter: true})</script>`, key, s.URL))
	awaitEvents(t, s, "event, user_id = anonymous_id", "page_view 1")
	servertest.Eval[bool](b, `posthog.identify("ann", {plan: "pro"}); posthog.capture("buy"); true`)
	awaitEvents(t, s, visitColumns+", session != 0, length(props) < 30", "page_view /shoes mail linux web 1 pro 1 1", "buy /shoes mail linux web 1 pro 1 1")
}

func TestBrowserMixpanel(t *testing.T) {
	s, key := startWithWriteKey(t)
	b := s.Browser()
	visitShop(t, s, b, fmt.Sprintf(`<script src="/mixpanel.js"></script>
		<script>mixpanel.init(%q, {api_host: %q, track_pageview: true, batch_flush_interval_ms: 100})</script>`, key, s.URL))
	awaitEvents(t, s, "event, user_id = anonymous_id", "page_view 1")
	servertest.Eval[bool](b, `mixpanel.identify("ann"); mixpanel.people.set({plan: "pro"}); mixpanel.track("buy"); true`)
	awaitEvents(t, s, visitColumns+", ip, length(props) < 20",
		"page_view /shoes mail linux web 1 pro 127.0.0.1 1", "buy /shoes mail linux web 1 pro 127.0.0.1 1")
}

func TestBrowserAmplitude(t *testing.T) {
	s, key := startWithWriteKey(t)
	b := s.Browser()
	visitShop(t, s, b, fmt.Sprintf(`<script src="/amplitude.js"></script>
		<script>amplitude.init(%q, {serverUrl: %q, fetchRemoteConfig: false, enableDiagnostics: false,
			flushIntervalMillis: 100, autocapture: {sessions: false}})</script>`, key, s.URL+"/2/httpapi"))
	awaitEvents(t, s, "event, user_id = anonymous_id", "page_view 1")
	servertest.Eval[bool](b, `amplitude.setUserId("ann"); amplitude.identify(new amplitude.Identify().set("plan", "pro"));
		amplitude.revenue(new amplitude.Revenue().setProductId("pen").setPrice(2.5).setQuantity(3)); true`)
	awaitEvents(t, s, visitColumns+", ip, session != 0, item, ifNull(value, 0)",
		"page_view /shoes mail linux web 1 pro 127.0.0.1 1  0", "revenue_amount  mail linux web 1 pro 127.0.0.1 1 pen 7.5")
}

func TestBrowserMakersNodeSDKs(t *testing.T) { checkNodeSDKs(t, "mixpanel", "amplitude") }

func TestBrowserSetupPageAndScript(t *testing.T) {
	s := servertest.Start(t)
	b := s.Browser()
	b.Open("/p/{project}/setup")
	b.Screenshot("setup-empty")
	b.Follow(".setup form button")
	snippet := servertest.Eval[string](b, `document.querySelector(".ways code").textContent`)

	visitShop(t, s, b, snippet+`<script>footfall("track", "early")</script>`)
	b.Until(`!footfall.q`)
	servertest.Eval[bool](b, `(async () => {
		for (const step of [
			() => history.pushState(null, "", "/cart"), () => history.replaceState(null, "", "/cart?step=2"),
			() => footfall("identify", "ann", {plan: "pro"}), () => footfall("track", "<b>buy</b>"), () => footfall("track", ""),
			() => footfall("reset"), () => history.back(),
		]) {
			await new Promise((resume) => setTimeout(resume, 5));
			step();
		}
		return true;
	})()`)
	awaitEvents(t, s, "if(page = '/shoes' AND user_id = 'ann', 'landing', event), "+visitColumns[len("event, "):],
		"landing /shoes mail linux web 1 pro", "landing /shoes mail linux web 1 pro", "page_view /cart  linux web 1 pro",
		"<b>buy</b> /cart  linux web 1 pro", "page_view /shoes mail linux web 0 ")

	b.Open("/p/{project}/setup")
	require.ElementsMatch(t, []string{"page_view", "early", "page_view", "Identify call", "<b>buy</b>", "Rejected", "page_view"}, b.Texts(".arrivals b"))
	b.CheckAccessibility()
	b.Screenshot("setup")
	b.Resize(390, 800)
	b.CheckAccessibility()
}
