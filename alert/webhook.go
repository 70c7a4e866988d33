package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"footfall/store"
	"footfall/workspace"
)

const maxAddress = 2000

// The address is a secret, so it has a record of its own that no page reads whole.
var webhooks = workspace.Document[string]{Kind: "webhook"}

// SetWebhook sets where a project's messages go, also those that have lately found no webhook. An empty address
// stops them.
func SetWebhook(ctx context.Context, p *store.Project, address string, now time.Time) error {
	if address = strings.TrimSpace(address); address != "" {
		if err := checkAddress(address); err != nil {
			return err
		}
	}
	err := webhooks.Change(ctx, p, func(stored *string) error {
		*stored = address
		return nil
	})
	if err != nil || address == "" {
		return err
	}
	return boards.Change(ctx, p, func(b *Board) error {
		b.sendMissed(now)
		return nil
	})
}

func checkAddress(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || len(address) > maxAddress || parsed.Hostname() == "" ||
		parsed.Scheme != "http" && parsed.Scheme != "https" {
		return workspace.Problem("Write an address like https://chat.example.com/hooks/abc.")
	}
	if ip, err := netip.ParseAddr(parsed.Hostname()); err == nil && !allowed(ip) {
		return errForbidden
	}
	return nil
}

// WebhookHost returns the host of a project's webhook, or "" if it has none.
func WebhookHost(ctx context.Context, p *store.Project) (string, error) {
	address, err := webhooks.Read(ctx, p)
	if err != nil {
		return "", err
	}
	parsed, err := url.Parse(*address)
	if err != nil {
		return "", err
	}
	return parsed.Host, nil
}

// Result is how an attempt ended.
type Result string

// The results.
const (
	Delivered   Result = "delivered"
	NoWebhook   Result = "no_webhook"
	Rejected    Result = "rejected"
	TimedOut    Result = "timed_out"
	Unreachable Result = "unreachable"
	Forbidden   Result = "forbidden"
)

// Outcome holds no text of the receiver's or of an error, either of which could give the address away.
type Outcome struct {
	Result Result `json:"result,omitempty"`
	Status int    `json:"status,omitempty"`
}

func (o Outcome) mayPass() bool {
	return o.Result == TimedOut || o.Result == Unreachable ||
		o.Status >= http.StatusInternalServerError || o.Status == http.StatusRequestTimeout ||
		o.Status == http.StatusTooManyRequests
}

// client uses no proxy, which would dial past the guard.
var client = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport:     &http.Transport{DialContext: (&net.Dialer{Control: guard}).DialContext, DisableKeepAlives: true},
}

func (w Watcher) send(ctx context.Context, p *store.Project, m *Message) (Outcome, error) {
	address, err := webhooks.Read(ctx, p)
	if err != nil || *address == "" {
		return Outcome{Result: NoWebhook}, err
	}
	names, err := p.EventNames().All(ctx)
	if err != nil {
		return Outcome{}, err
	}
	body, err := json.Marshal(w.payloadOf(p, m, names))
	if err != nil {
		return Outcome{}, err
	}
	return post(ctx, *address, body), ctx.Err()
}

func post(ctx context.Context, address string, body []byte) Outcome {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return Outcome{Result: Unreachable}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Footfall")
	response, err := client.Do(request)
	switch {
	case errors.Is(err, errForbidden):
		return Outcome{Result: Forbidden}
	case os.IsTimeout(err):
		return Outcome{Result: TimedOut}
	case err != nil:
		return Outcome{Result: Unreachable}
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return Outcome{Rejected, response.StatusCode}
	}
	return Outcome{Delivered, response.StatusCode}
}
