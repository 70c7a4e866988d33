package channel

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// The group bots of Feishu, DingTalk and WeCom all refuse with status 200 and a code in the body.

// botText disarms the tags, mentions and links that the bots read even in plain text. They have no escapes.
var botText = strings.NewReplacer("<", "<\u200b", "@", "@\u200b", "](", "]\u200b(")

var feishuCodes = map[int]Outcome{
	9499: {Result: Rejected}, 11232: {Result: Busy}, 19001: {Result: Rejected, Reason: NoBot},
	19002: {Result: Rejected}, 19021: {Result: Rejected, Reason: WrongSignature},
	19022: {Result: Rejected, Reason: WrongIP}, 19024: {Result: Rejected, Reason: NoKeyword},
}

var feishu = service{
	body: func(c call) any {
		body := object{"msg_type": "text", "content": object{"text": c.linked(botText.Replace(c.Text))}}
		if timestamp := strconv.FormatInt(c.now.Unix(), 10); c.secret != "" {
			body["timestamp"], body["sign"] = timestamp, sign(timestamp+"\n"+c.secret, "")
		}
		return body
	},
	fits: bodyWithin(20_000), judge: judgeCode("code", feishuCodes), gap: 250 * time.Millisecond, perMinute: 100,
}

// dingTalkBlock is how long DingTalk shuts out a bot that has sent too much.
const dingTalkBlock = 10 * time.Minute

var dingTalk = service{
	body: botMessage,
	query: func(c call) url.Values {
		if c.secret == "" {
			return nil
		}
		timestamp := strconv.FormatInt(c.now.UnixMilli(), 10)
		return url.Values{"timestamp": {timestamp}, "sign": {sign(c.secret, timestamp+"\n"+c.secret)}}
	},
	fits: bodyWithin(20_000), perMinute: 20,
	judge: judgeCode("errcode", map[int]Outcome{
		-1: {Result: Busy}, 130101: {Result: Busy, Wait: dingTalkBlock}, 410100: {Result: Busy, Wait: dingTalkBlock},
		310000: {Result: Rejected, Reason: Insecure}, 300005: {Result: Rejected, Reason: NoBot},
		400101: {Result: Rejected, Reason: NoBot}, 400102: {Result: Rejected, Reason: NoBot},
		400106: {Result: Rejected, Reason: NoBot},
	}),
}

var weCom = service{
	body: botMessage, perMinute: 20,
	fits: func(body any) bool { return len(body.(object)["text"].(object)["content"].(string)) <= 2048 },
	judge: judgeCode("errcode", map[int]Outcome{
		-1: {Result: Busy}, 45009: {Result: Busy}, 93000: {Result: Rejected, Reason: NoBot},
	}),
}

func botMessage(c call) any {
	return object{"msgtype": "text", "text": object{"content": c.linked(botText.Replace(c.Text))}}
}

func sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// judgeCode takes only a code of 0 for delivery.
func judgeCode(field string, known map[int]Outcome) func(int, []byte) Outcome {
	return func(_ int, answer []byte) Outcome {
		code, found := codeIn(answer, field)
		if code == 0 {
			return confirmedIf(found)
		}
		outcome, isKnown := known[code]
		if outcome.Code = code; !isKnown {
			outcome.Result = Rejected
		}
		return outcome
	}
}

// codeIn reads a whole number in a JSON object, with or without quotes.
func codeIn(answer []byte, field string) (code int, found bool) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(answer, &fields) // anything else has no code
	code, err := strconv.Atoi(strings.Trim(string(fields[field]), `"`))
	return code, err == nil
}
