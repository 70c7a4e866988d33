package channel

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"footfall/egress"
)

// service is what one kind of receiver asks of a call, and how it answers.
type service struct {
	body func(call) any
	// query, if set, adds parameters to the address.
	query func(call) url.Values
	// fits, if set, says whether a body is within the limit of size.
	fits func(body any) bool
	// judge reads an answer whose status is one of success.
	judge func(status int, answer []byte) Outcome
	// gap is the least time between calls. perMinute is the most calls in any minute, or 0 for no limit.
	gap       time.Duration
	perMinute int
}

var services = map[Kind]service{
	Slack: slack, Discord: discord, Teams: teams, Feishu: feishu, DingTalk: dingTalk, WeCom: weCom, Webhook: webhook,
}

type object = map[string]any

const (
	longestAnswer = 64 << 10
	longestWait   = time.Hour
)

// client uses no proxy, which would dial past the guard.
var client = &http.Client{
	Timeout:       10 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport:     &http.Transport{DialContext: egress.Dial, DisableKeepAlives: true},
}

// bodyWithin is the fits of a service that limits the bytes of the whole body.
func bodyWithin(limit int) func(any) bool {
	return func(body any) bool {
		encoded, _ := json.Marshal(body)
		return len(encoded) <= limit
	}
}

func (s service) request(ctx context.Context, address string, c call) (*http.Request, error) {
	body, err := json.Marshal(s.body(s.fitted(c)))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Footfall")
	if s.query != nil {
		values := request.URL.Query()
		for name, value := range s.query(c) {
			values[name] = value
		}
		request.URL.RawQuery = values.Encode()
	}
	return request, nil
}

func (s service) post(ctx context.Context, address string, c call) Outcome {
	request, err := s.request(ctx, address, c)
	if err != nil {
		return Outcome{Result: Unreachable}
	}
	response, err := client.Do(request)
	if err != nil {
		return failure(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, longestAnswer)) // what is cut short confirms nothing
	outcome := s.judge(response.StatusCode, answer)
	switch {
	case response.StatusCode == http.StatusTooManyRequests:
		outcome.Result, outcome.Wait = Busy, retryAfter(response.Header.Get("Retry-After"), c.now)
	case response.StatusCode >= http.StatusMultipleChoices && outcome.Result != Busy:
		outcome.Result = Rejected
	}
	outcome.Status = response.StatusCode
	return outcome
}

func retryAfter(header string, now time.Time) time.Duration {
	seconds, _ := strconv.ParseFloat(header, 64)
	if moment, err := http.ParseTime(header); err == nil {
		seconds = moment.Sub(now).Seconds()
	}
	if !(seconds > 0) {
		return 0
	}
	return time.Duration(min(seconds, longestWait.Seconds()) * float64(time.Second))
}

func confirmedIf(confirmed bool) Outcome {
	if confirmed {
		return Outcome{Result: Delivered}
	}
	return Outcome{Result: Unconfirmed}
}
