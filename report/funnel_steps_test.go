package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestFunnelStepsOfPages(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for user, steps := range map[string]string{"ann": "/ /a /b", "bob": "/ sign_up", "cy": "/ /b", "di": "/ /c"} {
		for i, step := range strings.Fields(steps) {
			e := schema.Event{Time: storetest.At("2025-06-01 10:00:00").Add(time.Duration(i) * 48 * time.Hour), User: user, Name: step, OS: "ios"}
			if step[0] == '/' {
				e.Name, e.Page = schema.PageView, step
			}
			events = append(events, e)
		}
	}
	storetest.Insert(t, project, events...)
	ask := func(args string) []string {
		all := strings.Split("step=page_view&filter1=page:eq:/&window=7 days&"+args, "&")
		return reporttest.Rows(t, reporttest.Run(t, project, "funnel", all...), "name,users,dropped")
	}
	assert.Equal(t, []string{"/,4,3", "/a,1,0", "/b (os:eq:ios),1,null"},
		ask("step=page_view&filter2=page:eq:/a&step=page_view&filter3=page:eq:/b&filter3=os:eq:ios"))
	assert.Equal(t, []string{"/,4,2", "/a|sign_up,2,null"}, ask("step=page_view|sign_up&page2=/a"))
	assert.Equal(t, []string{"/,4,null", "/a|/c,2,null"}, ask("step=page_view&page2=/a&page2=/c&order=independent"))

	for arg, problem := range map[string]string{
		"page2=/a": "page2: needs page_view", "page3=/a": "page3: the funnel has only 2 steps",
		"window=2 months": "not a duration", "window=5ms": "not a duration", "window=0 days": "not a duration",
	} {
		_, err := reporttest.Try(t, project, "funnel", "step=page_view", "step=sign_up", arg)
		assert.ErrorContains(t, err, problem, arg)
	}
}
