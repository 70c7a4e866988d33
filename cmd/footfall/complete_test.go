package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/report"
)

func TestCompletionOffersParametersChoicesAndFields(t *testing.T) {
	for typed, want := range map[string]string{
		"":          "days=\tLength of the range that ends at to.",
		"interval=": "interval=week",
		"by=os,ch":  "by=os,channel",
		"filter=":   "filter=country:",
	} {
		offers, _ := completeParameter(report.Find("active"), nil, typed)
		assert.Contains(t, offers, want)
	}
}
