package main

import (
	"testing"

	"footfall/report/reports"

	"github.com/stretchr/testify/assert"
)

func TestCompletionOffersParametersChoicesAndFields(t *testing.T) {
	for typed, want := range map[string]string{
		"":          "days=\tLength of the range that ends at to.",
		"interval=": "interval=week",
		"by=os,ch":  "by=os,channel",
		"filter=":   "filter=country:",
	} {
		offers, _ := completeParameter(reports.Find("active"), nil, typed)
		assert.Contains(t, offers, want)
	}
}
