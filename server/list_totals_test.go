package server_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/schema"
)

func TestTotalsCountAUserOnceUnderABreakdownByAList(t *testing.T) {
	t.Parallel()
	events := tenDays()
	for i := range events {
		events[i].Props = []schema.Prop{{Name: "flags", Value: `["a","b"]`}, {Name: "step", Value: events[i].Name}}
	}
	s := servertest.Start(t, events...)
	figures := func(page string) (values []string) {
		for _, match := range firstFigure.FindAllStringSubmatch(page, -1) {
			values = append(values, match[1])
		}
		return values
	}
	for _, report := range []string{"active?", "trends?", "retention?", "stickiness?", "lifecycle?", "funnel?step=page_view&step=pay&"} {
		address := "/p/{project}/" + report + "days=10"
		whole, split := figures(s.Get(address)), s.Get(address+"&by=prop.flags")
		require.NotEmpty(t, whole, report)
		assert.Equal(t, whole, figures(split), report)
		assert.Contains(t, split, "A list counts under each of its elements", report)
	}
	total := regexp.MustCompile(`class="number total"[^>]*>(?:<[^>]*>)?(\d+)`)
	assert.Equal(t, "10", total.FindStringSubmatch(s.Get("/p/{project}/retention?days=10&by=prop.flags"))[1])
	assert.NotRegexp(t, total, s.Get("/p/{project}/cube?days=10&dims=prop.flags,os&mask=11"))
	assert.False(t, strings.Contains(s.Get("/p/{project}/cube?days=10&dims=prop.step,os&mask=10"), "filter=prop.step"),
		"that filter would keep other users than the row has")
}
