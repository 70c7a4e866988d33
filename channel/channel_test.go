package channel_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/channel"
	"footfall/channel/channeltest"
	"footfall/mail/mailtest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/storetest"
	"footfall/workspace"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const link = "https://stats.example.com/p/shop/alerts"

var (
	noon  = storetest.At("2025-06-10 12:00:00")
	chats = []channel.Kind{channel.Slack, channel.Discord, channel.Teams, channel.Feishu, channel.DingTalk, channel.WeCom}
)

type fixture struct {
	*testing.T
	*channeltest.Service
	project *store.Project
	channel *channel.Channel
}

func start(t *testing.T, p *store.Project, kind channel.Kind, serve func(http.Handler) *httptest.Server) fixture {
	service := channeltest.Start(t, kind, serve)
	service.SetClock(noon)
	c := &channel.Channel{
		Named: workspace.Named{Name: workspace.NewID()}, Kind: kind, Address: service.Address, Secret: channeltest.Secret,
	}
	require.NoError(t, channel.Put(t.Context(), p, c))
	return fixture{t, service, p, c}
}

func message(text string) channel.Message {
	return channel.Message{ID: "one", Text: text, URL: link, Payload: func(text string) any { return map[string]string{"text": text} }}
}

func (f fixture) send(text string) channel.Outcome {
	deliveries, err := channel.Test(f.Context(), f.project, f.channel, message(text), noon)
	require.NoError(f, err)
	return deliveries[0].Outcome
}

func attempt(t *testing.T, p *store.Project, deliveries channel.Deliveries, now time.Time) {
	round := channel.NewRound(p, now)
	for _, d := range deliveries {
		require.NoError(t, round.Attempt(t.Context(), d, func() (channel.Message, error) { return message("Hello"), nil },
			func(context.Context, *channel.Delivery) error { return nil }))
	}
}

func TestEachServiceGetsItsShapeOverHTTPAndHTTPS(t *testing.T) {
	const typed = `<at user_id="all"> @all [a](b) *x* & {{DATE}}`
	const forBots = "<\u200bat user_id=\"all\"> @\u200ball [a]\u200b(b) *x* & {{DATE}} " + link
	const forSlack = "&lt;at user_id=\"all\"&gt; @\u200ball [a]\u200b(b) *x* &amp; {{DATE}} " + link
	p := storetest.Project(t, "UTC")
	for kind, want := range map[channel.Kind]string{
		channel.Slack: forSlack, channel.Webhook: forSlack, channel.Feishu: forBots, channel.DingTalk: forBots, channel.WeCom: forBots,
		channel.Discord: `\<at user\_id="all"\> \@all \[a\](b) \*x\* & {{DATE}} ` + link,
		channel.Teams:   "<\u200bat user_id=\"all\"> @all [a](b) *x* & {\u200b{\u200bDATE}}\n" + link,
	} {
		plain, secure := start(t, p, kind, httptest.NewServer), start(t, p, kind, httptest.NewTLSServer)
		channel.Trust(t, secure.Certificate())
		for _, f := range []fixture{plain, secure} {
			assert.True(t, f.send(typed).Arrived(), kind)
			assert.Equal(t, []string{want}, f.Take(), kind)
		}
	}
}

func TestAnUntrustedOrSlowServerGetsNothing(t *testing.T) {
	p := storetest.Project(t, "UTC")
	assert.Equal(t, channel.Untrusted, start(t, p, channel.WeCom, httptest.NewTLSServer).send("Hello").Result)
	slow := start(t, p, channel.WeCom, httptest.NewServer)
	slow.Override(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	channel.ShortenTimeout(t)
	assert.Equal(t, channel.TimedOut, slow.send("Hello").Result)
}

func TestALongMessageLosesWholeLinesAndKeepsItsLink(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	for _, kind := range chats {
		f := start(t, p, kind, httptest.NewServer)
		require.True(t, f.send(strings.Repeat("活跃 <用户>: 12,345\n", 3000)).Arrived(), kind)
		assert.True(t, strings.HasSuffix(f.Take()[0], "12,345\n…\n"+link), kind)
		require.True(t, f.send(strings.Repeat("😀", 20_000)).Arrived(), kind)
		assert.Regexp(t, `😀…\s`+link+`$`, f.Take()[0], kind)
	}
}

func TestOnlyAConfirmationCountsAsDelivery(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	for _, kind := range chats {
		f := start(t, p, kind, httptest.NewServer)
		f.Override(channeltest.Answering(200, "<html>Sign in</html>"))
		assert.Equal(t, channel.Outcome{Result: channel.Unconfirmed, Status: 200}, f.send("Hello"), kind)
	}
	for kind, want := range map[channel.Kind]channel.Outcome{
		channel.Feishu:   {Result: channel.Rejected, Status: 200, Code: 19021, Reason: channel.WrongSignature},
		channel.DingTalk: {Result: channel.Rejected, Status: 200, Code: 310000, Reason: channel.Insecure},
	} {
		f := start(t, p, kind, httptest.NewServer)
		f.channel.Secret = "mistyped"
		require.NoError(t, channel.Put(t.Context(), p, f.channel))
		assert.Equal(t, want, f.send("Hello"))
	}
	connector := start(t, p, channel.Teams, httptest.NewServer)
	assert.Equal(t, channel.Accepted, connector.send("Hello").Result)
	for answer, want := range map[string]channel.Result{
		"1": channel.Delivered, "Microsoft Teams endpoint returned HTTP error 429": channel.Busy,
	} {
		connector.Override(channeltest.Answering(200, answer))
		assert.Equal(t, want, connector.send("Hello").Result)
	}
}

func TestAPlainWebhookKnowsTheRefusalsOfBots(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	for _, kind := range []channel.Kind{channel.Feishu, channel.DingTalk, channel.WeCom} {
		f := start(t, p, kind, httptest.NewServer)
		f.channel.Kind = channel.Webhook
		require.NoError(t, channel.Put(t.Context(), p, f.channel))
		assert.Equal(t, channel.WrongKind, f.send("Hello").Reason, kind)
	}
	own := start(t, p, channel.Webhook, httptest.NewServer)
	own.Override(channeltest.Answering(200, `{"code": 200, "msg": "ok"}`))
	assert.Equal(t, channel.Delivered, own.send("Hello").Result)
}

func TestABurstIsSpreadOverMinutes(t *testing.T) {
	t.Parallel()
	f := start(t, storetest.Project(t, "UTC"), channel.DingTalk, httptest.NewServer)
	var all channel.Deliveries
	for range 25 {
		all = append(all, channel.Address(channel.Channels{f.channel}, nil, noon)...)
	}
	attempt(t, f.project, all, noon)
	assert.Len(t, f.Take(), 20)
	f.SetClock(noon.Add(10 * time.Minute))
	attempt(t, f.project, all, noon.Add(10*time.Minute))
	assert.Len(t, f.Take(), 5)
	assert.False(t, slices.ContainsFunc(all, func(d *channel.Delivery) bool { return d.Attempts != 1 || d.Pending() }))
}

func TestAReceiverIsLeftAloneForAsLongAsItAsks(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	for kind, answer := range map[channel.Kind]http.HandlerFunc{
		channel.Slack:    channeltest.Answering(429, "rate_limited", "Retry-After", "600"),
		channel.DingTalk: channeltest.Answering(200, `{"errcode": 410100}`),
	} {
		f := start(t, p, kind, httptest.NewServer)
		f.Override(answer)
		all := slices.Concat(channel.Address(channel.Channels{f.channel}, nil, noon), channel.Address(channel.Channels{f.channel}, nil, noon))
		attempt(t, p, all, noon)
		f.Override(nil)
		attempt(t, p, all, noon.Add(9*time.Minute))
		assert.Empty(t, f.Take(), kind)
		attempt(t, p, all, noon.Add(10*time.Minute))
		assert.Len(t, f.Take(), 2, kind)
	}
}

// This only stores addresses. Nothing connects to any of them.
func TestAddressesAreCheckedForEveryKind(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	put := func(kind channel.Kind, address string) error {
		return channel.Put(t.Context(), p, &channel.Channel{Named: workspace.Named{Name: "A"}, Kind: kind, Address: address})
	}
	for _, kind := range channel.Kinds {
		for _, address := range []string{"", "chat.example.com/hook", "ftp://example.com", "http://a b/", "http://169.254.0.1/", "http://[fe80::1]:80/"} {
			assert.Error(t, put(kind, address), "%s %s", kind, address)
		}
	}
	assert.ErrorContains(t, put(channel.Webhook, "https://open.feishu.cn/open-apis/bot/v2/hook/x"), "refuses plain webhooks")
	assert.NoError(t, put(channel.Webhook, "https://user:secret@chat.example.com:8443/hooks/abc?x=1"))
	assert.ErrorContains(t, put(channel.Slack, "https://chat.example.com/"), "taken")
}

func TestTheFirstWebhookBecomesAChannelAndLeavesNoCopy(t *testing.T) {
	t.Parallel()
	p := storetest.Project(t, "UTC")
	released := catalog.RecordsOf[string](p.Store.Catalog, "webhook")
	require.NoError(t, released.Put(t.Context(), p.Name+"/webhook", "https://chat.example.com/a"))
	all, err := channel.Read(t.Context(), p)
	require.NoError(t, err)
	assert.Equal(t, channel.Channels{channel.FirstWebhook("https://chat.example.com/a")}, all)

	require.NoError(t, channel.Put(t.Context(), p, &channel.Channel{Named: workspace.Named{ID: channel.FirstID, Name: "Ops"}, Kind: channel.Slack}))
	all, _ = channel.Read(t.Context(), p)
	assert.Equal(t, "https://chat.example.com/a", all[0].Address)
	require.NoError(t, channel.Delete(t.Context(), p, channel.FirstID))
	all, _ = channel.Read(t.Context(), p)
	address, _ := released.Get(t.Context(), p.Name+"/webhook")
	assert.Empty(t, all)
	assert.Empty(t, address)
}

func TestEachMailboxIsTriedByItself(t *testing.T) {
	p := storetest.Project(t, "UTC")
	server, accounts := mailtest.Install(t, &p.Store.Config), account.Open(p.Store)
	leaver, err := accounts.Create(t.Context(), "leaver@example.com", "", false)
	require.NoError(t, err)
	require.NoError(t, accounts.SetRole(t.Context(), leaver.ID, p.Name, account.Viewer))
	c := &channel.Channel{Named: workspace.Named{Name: "Team"}, Kind: channel.Mail}
	require.NoError(t, c.SetMailboxes(t.Context(), p, "gone@example.com, full@example.com; Leaver@example.com team@example.com", nil))
	require.NoError(t, channel.Put(t.Context(), p, c))
	require.NoError(t, accounts.Remove(t.Context(), leaver.ID))
	server.Refuse("gone@example.com", 550)
	server.Refuse("full@example.com", 452)

	all := channel.Address(channel.Channels{c}, nil, noon)
	attempt(t, p, all, noon)
	server.Refuse("full@example.com", 0)
	attempt(t, p, all, noon.Add(time.Minute))
	got := server.Take()
	require.Len(t, got, 2)
	assert.Equal(t, []string{"team@example.com", "full@example.com", "Hello", "Hello\n\n" + link},
		[]string{got[0].To, got[1].To, got[0].Subject, got[0].Text})
	assert.Equal(t, channel.Outcome{Result: channel.Rejected, Code: 550}, all[0].Outcome)
	assert.Equal(t, channel.NoAccess, all[2].Outcome.Result)
	assert.False(t, all.Pending())
}
