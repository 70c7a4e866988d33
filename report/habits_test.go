package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/query"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestLifecycleAndStickinessMatchTheReference(t *testing.T) {
	p := randomPopulation(t, 5)
	firsts, from, to := p.earliest(0, 1<<20, ""), mustDay("2025-02-03"), mustDay("2025-04-13")
	dates := []string{"from=" + from.String(), "to=" + to.String()}
	for _, test := range []struct {
		interval query.Interval
		event    string
	}{{query.Daily, ""}, {query.Weekly, ""}, {query.Weekly, "buy"}, {query.Whole, ""}} {
		span := query.Span{From: from, To: to, Interval: test.interval, WeekStart: p.project.WeekStart}
		counts, keys := distinct{}, map[string]bool{}
		for _, period := range span.Periods() {
			now, before := p.earliest(period, span.Shift(period, 1)-1, test.event), p.earliest(span.Shift(period, -1), period-1, test.event)
			for user, first := range firsts {
				_, isActive := now[user]
				_, wasActive := before[user]
				key := period.String() + "," + first.OS
				if isActive || wasActive {
					keys[key] = true
					counts.add(fmt.Sprint(key, isActive, wasActive, isActive && !first.NotNew && p.day(first) >= period), user)
				}
			}
		}
		var want []string
		for key := range keys {
			want = append(want, fmt.Sprintf("%s,%d,%d,%d,%d", key, len(counts[key+"true false true"]), len(counts[key+"true true false"]),
				len(counts[key+"true false false"]), len(counts[key+"false true false"])))
		}
		args := append([]string{"by=os", "interval=" + string(test.interval)}, dates...)
		if test.event != "" {
			args = append(args, "filter=event:eq:"+test.event)
		}
		table := reporttest.Run(t, p.project, "lifecycle", args...)
		require.ElementsMatch(t, want, reporttest.Rows(t, table, "period,os,new,returning,resurrected,dormant"), "%+v", test)
	}

	days, users, buyers := distinct{}, distinct{}, p.earliest(from, to, "buy")
	for _, e := range p.events {
		if _, buys := buyers[e.User]; buys && from <= p.day(e) && p.day(e) <= to && firsts[e.User].Channel == "ads" {
			days.add(e.User, p.day(e))
		}
	}
	for user, active := range days {
		users.add(fmt.Sprint(firsts[user].Name, ",", len(active)), user)
	}
	table := reporttest.Run(t, p.project, "stickiness", append(dates, "by=event", "filter=event:eq:buy", "filter=channel:eq:ads")...)
	require.ElementsMatch(t, users.rows(), reporttest.Rows(t, table, "event,active_days,users"))
}

func TestReportsAboutItemsAndErrors(t *testing.T) {
	project := storetest.Project(t, "UTC")
	event := func(user, name, item string, value int64, props ...schema.Prop) schema.Event {
		return schema.Event{
			Time: storetest.At("2025-03-01 10:00:00"), User: user, Name: name, Item: item, Version: "1.0",
			Value: value * 1e6, HasValue: value != 0, Props: props,
		}
	}
	storetest.Insert(t, project,
		event("a", "play", "x", 4), event("a", "play", "y", 2), event("a", "play", "y", 2), event("a", "play", "z", 1),
		event("b", "skip", "x", -5), event("b", "skip", "y", -1),
		event("a", "impression", "x", 0, schema.Prop{Name: "pos_id", Value: "2"}), event("a", "impression", "x", 0, schema.Prop{Name: "position", Value: "2"}),
		event("a", "error", "", 0, schema.Prop{Name: "msg", Value: "a/b"}), event("b", "error", "", 0, schema.Prop{Name: "errorBrief", Value: "a/b"}))
	for _, test := range []struct{ args, columns, want string }{
		{"favorites", "user,item,score", "a,x,4 a,y,4 b,y,-1"},
		{"favorites limit=1 offset=2", "user,item", "b,y"},
		{"favorites top=2", "user,item,score", "a,x,4 a,y,4 b,y,-1 b,x,-5"},
		{"favorites top=0 filter=user:eq:a by=event", "event,item", "play,x play,y play,z"},
		{"favorites list=items", "item,fans,users,score", "y,2,2,3 x,1,2,-1 z,0,1,1"},
		{"errors", "message,version,events,users", "a/b,1.0,2,2"},
		{"impressions by=item", "item,position,events,users", "x,2,2,1"},
		{"rows filter=event:eq:error", "user,value,properties", `a,null,{"msg":"a/b"} b,null,{"errorBrief":"a/b"}`},
		{"rows limit=2 offset=3", "item,value", "z,1 x,-5"},
		{"rows sort=-value limit=1", "item,value", "x,4"},
		{"trends days=1 by=event top=1 measure=users", "event,value", "(other),2 error,2"},
		{"trends days=1 by=event,item top=2", "event,item,value", "(other),(other),6 error,,2 impression,x,2"},
		{"trends days=2 event=play per=users", "value,numerator,denominator", "null,0,0 2,4,2"},
		{"trends days=1 event=play per_event=skip by=item", "item,value,numerator,denominator", "y,2,2,1 x,1,1,1 z,null,1,0"},
		{"trends days=1 measure=sum per=sessions", "value,numerator,denominator", "1.5,3,2"},
		{"funnel step=play step=error by=value", "value,step,users", "4,1,1 4,2,1"},
		{"stickiness event=skip", "active_days,users", "1,1"},
		{"lifecycle days=2", "new,returning,resurrected,dormant", "0,0,0,0 2,0,0,0"},
	} {
		args := strings.Fields(test.args)
		table := reporttest.Run(t, project, args[0], args[1:]...)
		require.Equal(t, strings.Fields(test.want), reporttest.Rows(t, table, test.columns), test.args)
	}
}

func TestBehaviourReportsTakeEveryKindOfField(t *testing.T) {
	empty, filled := storetest.Project(t, "UTC"), storetest.Project(t, "UTC")
	storetest.Insert(t, filled, schema.Event{Time: reporttest.Now, User: "a", Name: schema.PageView, Page: "/", Version: "1"})
	for _, name := range []string{
		"visits", "pages", "paths", "funnel step=page_view step=b", "hourly", "upgrades", "lifecycle", "stickiness", "favorites", "errors",
		"trends measure=sessions per=users",
	} {
		args := strings.Fields(name)
		reporttest.Run(t, empty, args[0], args[1:]...)
		for _, more := range []string{
			"by=user.plan,version filter=user.plan:unset", "by=prop.x,value,duration,page,user,session filter=value:unset filter=session:unset compare=previous",
		} {
			reporttest.Run(t, filled, args[0], append(args[1:], strings.Fields(more)...)...)
		}
	}
}
