//go:build browser

package servertest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store/storetest"
)

const patience = 30 * time.Second

// Browser is a Chromium tab on a test server. Its selectors are CSS.
type Browser struct {
	// Ctx takes chromedp's own actions.
	Ctx context.Context

	server *Server
	t      testing.TB
}

// Browser opens Chromium until the test ends. An error on its console, which includes a breach of the
// content security policy and a failed request, fails the test unless it contains one of the expected texts.
func (s *Server) Browser(expected ...string) *Browser {
	s.t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1440, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// The events of a browser that calls itself headless are skipped as a bot's.
		chromedp.UserAgent("Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/130.0.0.0 Safari/537.36"))
	for _, flag := range []string{
		"disable-background-networking", "disable-component-update", "disable-sync", "no-first-run", "disable-quic",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	options = append(options, chromedp.ExecPath(cmp.Or(os.Getenv("FOOTFALL_CHROMIUM"), "chromium")))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for message, err := range messages {
			if err != nil {
				return
			}
			if (message.Type == chromedp.ConsoleError || message.IsException()) &&
				!containsAny(message.Text, expected) {
				s.t.Errorf("console: %s (%s)", message.Text, message.URL)
			}
		}
	}()
	s.t.Cleanup(func() {
		closeTab()
		stop()
		<-watched
	})
	b := &Browser{Ctx: ctx, server: s, t: s.t}
	b.Resize(1440, 900)
	b.copyCookies()
	return b
}

// copyCookies signs the browser in as the server's client is.
func (b *Browser) copyCookies() {
	for _, cookie := range b.server.Client.Jar.Cookies(b.server.address()) {
		_, err := chromedp.Call(b.Ctx, network.SetCookie, network.SetCookieParams{
			Name: cookie.Name, Value: cookie.Value, URL: b.server.URL, Path: "/",
		})
		require.NoError(b.t, err)
	}
}

func containsAny(text string, parts []string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func run[T any](b *Browser, action chromedp.Action[T], what string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.Ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err, what)
	return result
}

// Do runs chromedp actions.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(actions...), "actions")
}

// Eval returns the value of a script's expression, after awaiting it.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise), expression[:min(len(expression), 200)])
}

// Until waits for an expression to be true, also across a navigation.
func (b *Browser) Until(expression string) {
	b.t.Helper()
	require.Eventually(b.t, func() bool {
		holds, _ := chromedp.Run(b.Ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return holds
	}, patience, 20*time.Millisecond, expression)
}

const settled = `!window.leaving && document.readyState === "complete" && !document.querySelector("[aria-busy=true]")`

// Open loads a path such as "/p/{project}/active", and waits for its panels.
func (b *Browser) Open(path string) {
	b.t.Helper()
	run(b, chromedp.Navigate(b.server.Link(path)), path)
	b.Until(settled)
}

// Click clicks the first match once it is visible.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	run(b, chromedp.Click(chromedp.CSS(selector)), selector)
}

// Type sends keys to the first match.
func (b *Browser) Type(selector, keys string) {
	b.t.Helper()
	run(b, chromedp.SendKeys(chromedp.CSS(selector), keys), selector)
}

// Navigating does something that leads to another page, and waits for that page.
func (b *Browser) Navigating(act func()) {
	b.t.Helper()
	Eval[bool](b, "window.leaving = true")
	act()
	b.Until(settled)
}

// Follow is a Click that leads to another page.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	b.Navigating(func() { b.Click(selector) })
}

// Texts returns the text of every match, with white space reduced to single spaces.
func (b *Browser) Texts(selector string) []string {
	b.t.Helper()
	return Eval[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%s)].map(e => e.innerText.replace(/\s+/g, " ").trim())`, strconv.Quote(selector)))
}

// Query returns the page's query string, decoded.
func (b *Browser) Query() string {
	b.t.Helper()
	return Eval[string](b, "decodeURIComponent(location.search.slice(1))")
}

// Series returns the values that the first chart has drawn, as JSON by the series' names.
func (b *Browser) Series() map[string]json.RawMessage {
	b.t.Helper()
	return Eval[map[string]json.RawMessage](b, `Object.fromEntries(echarts.getInstanceByDom(document.querySelector(".chart"))
		.getOption().series.toReversed().map(s => [s.name, s.data.map(point => point.value ?? null)]))`)
}

// Resize sets the size of the window.
func (b *Browser) Resize(width, height int64) {
	b.t.Helper()
	// The first action starts the browser, which lives as long as that action's context.
	require.NoError(b.t, chromedp.Do(b.Ctx, chromedp.EmulateViewport(width, height)))
}

// CheckAccessibility fails the test on any serious or critical finding of axe-core, or if the page scrolls sideways.
func (b *Browser) CheckAccessibility() {
	b.t.Helper()
	axe, err := os.ReadFile(filepath.Join(storetest.Root(), "node_modules", "axe-core", "axe.min.js"))
	require.NoError(b.t, err, "run make setup")
	findings := Eval[[]string](b, string(axe)+`;axe.run({preload: false, resultTypes: ["violations"]}).then(result => result.violations
		.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html + " " + v.nodes[0].failureSummary))`)
	address := Eval[string](b, "location.href")
	assert.Empty(b.t, findings, address)
	assert.False(b.t, Eval[bool](b, "document.documentElement.scrollWidth > innerWidth"), "%s scrolls sideways",
		address)
}

// Screenshot saves the whole page as NAME.png, if FOOTFALL_SCREENSHOTS names a folder.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	if folder := os.Getenv("FOOTFALL_SCREENSHOTS"); folder != "" {
		require.NoError(b.t, os.MkdirAll(folder, 0o755))
		require.NoError(b.t, os.WriteFile(filepath.Join(folder, name+".png"),
			run(b, chromedp.FullScreenshot(100), name), 0o644))
	}
}
