package channel

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf16"
)

// slackText keeps Slack, and the servers that take its format, from reading links and mentions into a name.
// A zero-width space breaks the forms that have no escape.
var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b", "](", "]\u200b(")

var slack = service{
	body: func(c call) any {
		return object{"text": c.linked(slackText.Replace(c.Text)), "mrkdwn": false, "unfurl_links": false}
	},
	fits:  charactersWithin("text", 4000),
	judge: func(_ int, answer []byte) Outcome { return confirmedIf(string(bytes.TrimSpace(answer)) == "ok") },
	gap:   time.Second,
}

// charactersWithin counts in UTF-16, which is the stricter reading of a limit in characters.
func charactersWithin(field string, limit int) func(any) bool {
	return func(body any) bool { return len(utf16.Encode([]rune(body.(object)[field].(string)))) <= limit }
}
