package channel

import "net/http"

var webhook = service{
	body:  func(c call) any { return c.Payload(c.linked(slackText.Replace(c.Text))) },
	judge: judgeWebhook,
}

// judgeWebhook takes any status of success for delivery, unless the body is a chat service's refusal. Other
// receivers have codes of their own, of which nothing is known.
func judgeWebhook(_ int, answer []byte) Outcome {
	if code, found := codeIn(answer, "errcode"); found && code != 0 && code != http.StatusOK {
		return Outcome{Result: Rejected, Code: code, Reason: WrongKind}
	}
	if code, _ := codeIn(answer, "code"); feishuCodes[code].Result != "" {
		return Outcome{Result: Rejected, Code: code, Reason: WrongKind}
	}
	return Outcome{Result: Delivered}
}
