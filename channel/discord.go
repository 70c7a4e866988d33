package channel

import (
	"encoding/json"
	"net/url"
	"regexp"
	"time"
)

// discordMarkup is all that could begin Markdown, a mention or an emoji. A backslash makes each plain.
var discordMarkup = regexp.MustCompile("(?m)[\\\\*_~`|<>#\\[\\]@]|^-")

const suppressEmbeds = 1 << 2

var discord = service{
	body: func(c call) any {
		return object{
			"content": c.linked(discordMarkup.ReplaceAllString(c.Text, `\$0`)), "flags": suppressEmbeds,
			"allowed_mentions": object{"parse": []string{}},
		}
	},
	// Without wait, Discord answers before it has stored the message, and reports no failure.
	query: func(call) url.Values { return url.Values{"wait": {"true"}} },
	fits:  charactersWithin("content", 2000),
	judge: func(_ int, answer []byte) Outcome {
		var message struct{ ID string }
		return confirmedIf(json.Unmarshal(answer, &message) == nil && message.ID != "")
	},
	gap: 500 * time.Millisecond, perMinute: 30,
}
