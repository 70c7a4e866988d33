package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store/catalog"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

func TestEventsAnswerToTheirReadableNames(t *testing.T) {
	t.Parallel()
	project, at := storetest.Project(t, "UTC"), storetest.At("2025-06-10 10:00:00")
	storetest.Insert(t, project,
		schema.Event{Time: at, User: "ann", Name: "open"}, schema.Event{Time: at.Add(time.Minute), User: "ann", Name: "cart_add"},
		schema.Event{Time: at, User: "bob", Name: "open"}, schema.Event{Time: at, User: "cy", Name: "open"})
	storetest.Write(t, project, schema.Event{Time: at.AddDate(0, 0, 1), User: "bob", Name: "Visit"})
	for event, label := range map[string]string{"cart_add": "Add to cart", "open": "Visit"} {
		require.NoError(t, project.EventNames().Set(t.Context(), event, catalog.EventName{Label: label}))
	}
	for name, event := range map[string]string{"Shoppers": "Add to cart", "Mistyped": "cart_ad"} {
		_, err := segments.Of(project).Create(t.Context(), name, &segments.Rule{Actions: []segments.Action{{Event: event, Times: 1}}}, nil)
		require.NoError(t, err)
	}
	const users = "trends?measure=users&interval=none&"
	for _, test := range []struct{ address, column, want, unknown string }{
		{users + "event=Add to cart", "value", "1", ""},
		{users + "filter=event:eq:add to CART", "value", "1", ""},
		{users + "filter=event:not_in:Add to cart,open", "value", "1", ""},
		{users + "filter=segment:eq:Shoppers", "value", "1", ""},
		{users + "event=Visit", "value", "1", ""}, // an event's own name comes first, even before any build has it
		{"funnel?step=open&step=Add to cart|Visit", "users", "3 2", ""},
		{"paths?over=events&end=Add to cart", "source,target", "open,cart_add", ""},
		{users + "event=cart_ad", "value", "0", "cart_ad"},
		{users + "filter=event:in:open,opn", "value", "3", "opn"},
		{users + "filter=segment:eq:Mistyped", "value", "0", "cart_ad"},
		{"funnel?step=open&step=pay&step=pay", "users", "3 0 0", "pay"},
	} {
		name, query, _ := strings.Cut(test.address, "?")
		table := reporttest.Run(t, project, name, strings.Split(query, "&")...)
		assert.Equal(t, strings.Fields(test.want), reporttest.Rows(t, table, test.column), test.address)
		var notes []string
		if test.unknown != "" {
			notes = []string{"The project has no event called “" + test.unknown + "”. Check its spelling."}
		}
		assert.Equal(t, notes, table.Meta.Notes, test.address)
	}
}
