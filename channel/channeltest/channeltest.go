// Package channeltest has stand-ins for the chat services. Each checks shape, signature, size and rate as the
// service's documentation says, and answers in its way. None shares code with the sender.
package channeltest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"footfall/channel"
)

// Secret is what the stand-ins for Feishu and DingTalk check signatures with.
const Secret = "SECbot-secret"

// Service is one stand-in.
type Service struct {
	*httptest.Server
	// Address is the webhook's, with a token.
	Address string

	mutex    sync.Mutex
	now      time.Time
	thisTime int
	texts    []string
	override http.HandlerFunc
}

type request struct {
	*http.Request
	size int
	now  time.Time
	// calls counts those since the clock was last set, with this one.
	calls int
	body  body
}

type body struct {
	Text, Content   json.RawMessage
	FeishuType      string `json:"msg_type"`
	BotType         string `json:"msgtype"`
	Timestamp, Sign string
	Type            string
	Attachments     []struct {
		ContentType string
		Content     struct {
			Type, Version string
			Body          []struct{ Inlines []struct{ Text string } }
			Actions       []struct{ URL string }
		}
	}
}

// A handler returns the text that the chat shows, if any, and the answer.
type handler func(request) (text string, status int, answer string)

var handlers = map[channel.Kind]handler{
	channel.Slack: slack, channel.Discord: discord, channel.Teams: teams, channel.Feishu: feishu,
	channel.DingTalk: dingTalk, channel.WeCom: weCom,
	channel.Webhook: func(r request) (string, int, string) { return stringIn(r.body.Text), http.StatusOK, "" },
}

// Start serves a stand-in on loopback until the test ends. start is httptest.NewServer or httptest.NewTLSServer.
func Start(t testing.TB, kind channel.Kind, start func(http.Handler) *httptest.Server) *Service {
	s := &Service{now: time.Now()}
	s.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, handlers[kind]) }))
	t.Cleanup(s.Close)
	s.Address = fmt.Sprintf("%s/hook/private-%d?key=private-token", s.URL, time.Now().UnixNano())
	return s
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request, handle handler) {
	content, _ := io.ReadAll(r.Body)
	s.mutex.Lock()
	s.thisTime++
	asked, override := request{Request: r, size: len(content), now: s.now, calls: s.thisTime}, s.override
	s.mutex.Unlock()
	if override != nil {
		override(w, r)
		return
	}
	if json.Unmarshal(content, &asked.body) != nil || r.URL.Query().Get("key") != "private-token" ||
		r.Header.Get("Content-Type") != "application/json" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	text, status, answer := handle(asked)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if text != "" {
		s.texts = append(s.texts, text)
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, answer)
}

// SetClock begins a new minute at a time.
func (s *Service) SetClock(now time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.now, s.thisTime = now, 0
}

// Override answers in the service's place, until it is called with nil.
func (s *Service) Override(answer http.HandlerFunc) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.override = answer
}

// Answering is an override with a fixed answer, and headers as pairs of name and value.
func Answering(status int, answer string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}
}

// Take returns the texts that have reached the chat since the last call.
func (s *Service) Take() (texts []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	texts, s.texts = s.texts, nil
	return texts
}

func stringIn(raw json.RawMessage) (text string) {
	_ = json.Unmarshal(raw, &text)
	return text
}

func fieldIn(raw json.RawMessage, name string) string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(raw, &fields)
	return stringIn(fields[name])
}

func slack(r request) (string, int, string) {
	if text := stringIn(r.body.Text); text != "" {
		return text, http.StatusOK, "ok"
	}
	return "", http.StatusBadRequest, "no_text"
}

func discord(r request) (string, int, string) {
	switch text := stringIn(r.body.Content); {
	case text == "":
		return "", http.StatusBadRequest, `{"message": "Cannot send an empty message", "code": 50006}`
	case utf8.RuneCountInString(text) > 2000:
		return "", http.StatusBadRequest, `{"message": "Invalid Form Body", "code": 50035}`
	case r.calls > 30:
		return "", http.StatusTooManyRequests, `{"message": "You are being rate limited.", "retry_after": 2}`
	case r.URL.Query().Get("wait") != "true":
		return text, http.StatusNoContent, ""
	default:
		return text, http.StatusOK, `{"id": "1", "type": 0}`
	}
}

func teams(r request) (string, int, string) {
	if r.size > 28_000 {
		return "", http.StatusRequestEntityTooLarge, ""
	}
	if r.body.Type != "message" || len(r.body.Attachments) != 1 || r.body.Attachments[0].Content.Type != "AdaptiveCard" ||
		r.body.Attachments[0].ContentType != "application/vnd.microsoft.card.adaptive" {
		return "", http.StatusAccepted, "" // the workflow fails afterwards
	}
	var lines []string
	for _, block := range r.body.Attachments[0].Content.Body {
		lines = append(lines, block.Inlines[0].Text)
	}
	for _, action := range r.body.Attachments[0].Content.Actions {
		lines = append(lines, action.URL)
	}
	return strings.Join(lines, "\n"), http.StatusAccepted, ""
}

func isSigned(signature, key, text string, sent, now time.Time) bool {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return signature == base64.StdEncoding.EncodeToString(mac.Sum(nil)) && now.Sub(sent).Abs() < time.Hour
}

func feishu(r request) (string, int, string) {
	text, code := fieldIn(r.body.Content, "text"), 0
	seconds, _ := strconv.ParseInt(r.body.Timestamp, 10, 64)
	switch {
	case r.body.FeishuType != "text" || text == "":
		code = 19002
	case r.size > 20_000:
		code = 9499
	case !isSigned(r.body.Sign, r.body.Timestamp+"\n"+Secret, "", time.Unix(seconds, 0), r.now):
		code = 19021
	case r.calls > 100:
		code = 11232
	}
	return coded(text, code, `{"code": %d, "msg": "private answer", "data": {}}`)
}

const botAnswer = `{"errcode": %d, "errmsg": "private answer"}`

func dingTalk(r request) (string, int, string) {
	text, timestamp, code := fieldIn(r.body.Text, "content"), r.URL.Query().Get("timestamp"), 0
	milliseconds, _ := strconv.ParseInt(timestamp, 10, 64)
	switch {
	case r.body.BotType != "text" || text == "":
		code = 400105
	case r.size > 20_000:
		code = 460101
	case !isSigned(r.URL.Query().Get("sign"), Secret, timestamp+"\n"+Secret, time.UnixMilli(milliseconds), r.now):
		code = 310000
	case r.calls > 20:
		code = 410100
	}
	return coded(text, code, botAnswer)
}

func weCom(r request) (string, int, string) {
	text, code := fieldIn(r.body.Text, "content"), 0
	switch {
	case r.body.BotType != "text" || text == "":
		code = 40008
	case len(text) > 2048:
		code = 40058
	case r.calls > 20:
		code = 45009
	}
	return coded(text, code, botAnswer)
}

func coded(text string, code int, format string) (string, int, string) {
	if code != 0 {
		text = ""
	}
	return text, http.StatusOK, fmt.Sprintf(format, code)
}
