package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store/catalog"
	"footfall/store/dictionary"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// Each question is asked of a project with definitions, and of one whose events were stored as those define them.
func TestDefinitionsInFunnelsRetentionPathsAndWhy(t *testing.T) {
	t.Parallel()
	j, plain := randomJourneys(t, 6), newJourneys(t, 6)
	require.NoError(t, j.project.EventNames().Set(t.Context(), "install", catalog.EventName{MergedInto: "c"}))
	require.NoError(t, dictionary.Change(t.Context(), j.project, func(d *dictionary.Dictionary) error {
		d.CustomEvents = append(d.CustomEvents, &dictionary.CustomEvent{Named: dictionary.Named{Name: "Engaged"}, Parts: []dictionary.Selection{
			{Events: []string{"a"}, Filters: []string{"item:eq:x"}}, {Events: []string{schema.PageView}, Filters: []string{"page:eq:/cart"}},
		}})
		d.Computed = append(d.Computed, &dictionary.ComputedProperty{Named: dictionary.Named{Name: "area"}, Otherwise: "front",
			Groups: []dictionary.Group{{Name: "shop", Selection: dictionary.Selection{Filters: []string{"page:contains:item"}}}}})
		d.Metrics = append(d.Metrics, &dictionary.SavedMetric{Named: dictionary.Named{Name: "Depth"}, Formula: "A/B", Metrics: []dictionary.Metric{
			{Selection: dictionary.Selection{Events: []string{"Engaged"}}}, {Measure: "users"},
		}})
		return nil
	}))
	for _, e := range j.events {
		switch e.Channel = "front"; {
		case e.Name == "install":
			e.Name = "c"
		case e.Name == "a" && e.Item == "x" || e.Name == schema.PageView && e.Page == "/cart":
			e.Name = "Engaged"
		}
		if strings.Contains(e.Page, "item") {
			e.Channel = "shop"
		}
		plain.events = append(plain.events, e)
	}
	stored := strings.NewReplacer("computed.area", "channel", "install", "c", "saved=Depth", "event=Engaged measure2=users formula=A/B")
	storetest.Insert(t, plain.project, plain.events...)

	for _, question := range []string{
		"funnel computed.area,step,users,median_seconds step=b step=Engaged step=install by=computed.area by_step=2 window=1h",
		"funnel step,users,median_seconds step=b step=c|b exclude=Engaged filter2=computed.area:eq:shop",
		"funnel step,users,median_seconds step=b step=Engaged|page_view page2=/ step=c exclude=install window=10m",
		"retention cohort,computed.area,size,period,retained kind=active start=Engaged return=install return_filter=computed.area:eq:shop by=computed.area",
		"why cause,before,now metric=funnel step=Engaged step=c dims=computed.area",
		"why cause,before,now,users_now metric=trend saved=Depth dims=computed.area",
	} {
		defined, written := strings.Fields(question), strings.Fields(stored.Replace(question))
		want := plain.rows(t, written[0], written[1], written[2:]...)
		require.NotEmpty(t, want, question)
		assert.ElementsMatch(t, want, j.rows(t, defined[0], defined[1], defined[2:]...), question)
	}

	t.Run("paths", func(t *testing.T) {
		counts := map[string]int{}
		for _, session := range j.sessions() {
			var path []string
			for _, e := range session {
				name := plain.events[slices.IndexFunc(plain.events, func(other schema.Event) bool { return other.Seq == e.Seq })].Name
				if name == "Engaged" && j.inRange(session[0]) || path != nil {
					path = append(path, name)
				}
			}
			for step, name := range path[:min(len(path), 2)] {
				counts[fmt.Sprintf("%d,%s,%s", step+1, name, append(path, "null")[step+1])]++
			}
		}
		var want []string
		for link, sessions := range counts {
			want = append(want, fmt.Sprint(link, ",", sessions))
		}
		const columns = "step,source,target,sessions"
		assert.ElementsMatch(t, want, j.rows(t, "paths", columns, "over=events", "start=Engaged", "depth=2"))
		assert.NotContains(t, strings.Join(j.rows(t, "paths", columns, "over=events"), " "), "install")

		table := reporttest.Run(t, j.project, "paths", "over=events", "start=install", "end=Engaged", "anchor=end", "depth=1", "by=computed.area")
		assert.Equal(t, []string{"Engaged"}, slices.Compact(reporttest.Rows(t, table, "target")))
	})
}
