package channel

import (
	"bytes"
	"net/http"
	"strings"
	"time"
)

var teams = service{body: teamsCard, fits: bodyWithin(27_000), judge: judgeTeams, gap: 300 * time.Millisecond}

// teamsText disarms mentions, and the functions for dates that cards expand.
var teamsText = strings.NewReplacer("<", "<\u200b", "{", "{\u200b")

// teamsCard is an Adaptive Card. It uses runs of text, which unlike text blocks take no Markdown.
func teamsCard(c call) any {
	var blocks []object
	spacing := "None"
	for line := range strings.SplitSeq(teamsText.Replace(c.Text), "\n") {
		if line == "" {
			spacing = "Medium"
			continue
		}
		run := object{"type": "TextRun", "text": line}
		if blocks == nil && strings.Contains(c.Text, "\n") {
			run["weight"] = "Bolder"
		}
		blocks = append(blocks, object{"type": "RichTextBlock", "spacing": spacing, "inlines": []object{run}})
		spacing = "None"
	}
	card := object{
		"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2",
		"body": blocks, "msteams": object{"width": "Full"},
	}
	if c.URL != "" {
		card["actions"] = []object{{"type": "Action.OpenUrl", "title": "Footfall", "url": c.URL}}
	}
	return object{"type": "message", "attachments": []object{
		{"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": nil, "content": card},
	}}
}

// judgeTeams knows workflows, which answer 202, and the older connectors, which answer 200 whatever happened.
func judgeTeams(status int, answer []byte) Outcome {
	switch {
	case status == http.StatusAccepted:
		return Outcome{Result: Accepted}
	case bytes.Contains(answer, []byte("HTTP error 429")):
		return Outcome{Result: Busy, Code: http.StatusTooManyRequests}
	}
	return confirmedIf(string(bytes.TrimSpace(answer)) == "1")
}
