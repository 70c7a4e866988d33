package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/derive"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

func shoppers(t *testing.T) *store.Project {
	project := storetest.Project(t, "UTC")
	did := func(day, user, name, os string) schema.Event {
		return schema.Event{Time: storetest.At("2025-06-" + day + " 10:00:00"), User: user, Name: name, OS: os}
	}
	storetest.Insert(t, project,
		did("01", "ann", "view", "ios"), did("09", "ann", "view", "ios"), did("10", "ann", "buy", "ios"),
		did("08", "bob", "view", "android"), did("09", "bob", "view", "ios"), did("02", "bob", "buy", "android"),
		did("10", "cy", "view", "ios"), did("10", "", "view", ""))
	return project
}

func listed(t *testing.T, project *store.Project, args ...string) []string {
	t.Helper()
	return reporttest.Rows(t, reporttest.Run(t, project, "people", append(args, "sort=user")...), "user")
}

func TestRulesChooseTheirMembers(t *testing.T) {
	project := shoppers(t)
	for name, c := range map[string]struct {
		rule segments.Rule
		want []string
	}{
		"looked":   {segments.Rule{Actions: []segments.Action{{Event: "view", Times: 2, Days: 3}, {Not: true, Event: "buy", Times: 1, Days: 3}}}, []string{"bob"}},
		"filtered": {segments.Rule{Actions: []segments.Action{{Event: "view", Times: 2, Filters: []string{"os:eq:ios"}}}}, []string{"ann"}},
		"silent":   {segments.Rule{Actions: []segments.Action{{Not: true, Times: 1, Days: 1}}}, []string{"bob"}},
		"either":   {segments.Rule{Any: true, Traits: []string{"os:eq:android"}, Actions: []segments.Action{{Not: true, Event: "buy", Times: 1}}}, []string{"bob", "cy"}},
	} {
		_, err := segments.Of(project).Create(t.Context(), name, &c.rule, nil)
		require.NoError(t, err)
		assert.Equal(t, c.want, listed(t, project, "filter=segment:eq:"+name), name)
	}
}

func TestASegmentIsLeftOutRenamedAndDeleted(t *testing.T) {
	project, ctx := shoppers(t), t.Context()
	staff, err := segments.Of(project).Create(ctx, "Staff", nil, []uint64{schema.Key("ann")})
	require.NoError(t, err)
	events := func(args ...string) string {
		table := reporttest.Run(t, project, "trends", append(args, "interval=none")...)
		return reporttest.Rows(t, table, "value")[0] + table.Meta.LeftOut
	}
	require.NoError(t, segments.Of(project).LeaveOut(ctx, staff.ID, true))
	assert.Equal(t, []string{"5Staff", "8", "3"}, []string{events(), events("everyone=true"), events("filter=segment:eq:staff")})
	assert.Equal(t, []string{"bob", "cy"}, listed(t, project, "of=active", "count=active_users"))
	assert.Equal(t, []string{"ann", "bob", "cy"}, listed(t, project, "of=active", "count=active_users", "query=everyone=true"))

	require.NoError(t, segments.Of(project).Change(ctx, staff.ID, "Team", nil))
	assert.Equal(t, []string{"5Team", "3"}, []string{events(), events("filter=segment:eq:Staff")})
	_, err = segments.Of(project).Create(ctx, "team", nil, nil)
	require.ErrorIs(t, err, catalog.ErrExists)
	_, err = segments.Of(project).Create(ctx, "a, b", nil, nil)
	require.ErrorIs(t, err, segments.ErrSegmentName)

	require.NoError(t, segments.Of(project).Delete(ctx, staff.ID))
	assert.Equal(t, "8", events())
	_, err = reporttest.Try(t, project, "trends", "filter=segment:ne:Team")
	assert.ErrorContains(t, err, `no segment called "Team"`)
}

func TestAStaticSegmentFollowsAVisitorWhoSignsIn(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, schema.Event{Time: storetest.At("2025-06-01 10:00:00"), Anonymous: "v1", Name: "view"})
	_, err := segments.Of(project).Create(t.Context(), "Early", nil, []uint64{schema.Key("v1")})
	require.NoError(t, err)
	assert.Equal(t, []string{"v1"}, listed(t, project, "filter=segment:eq:Early"))

	storetest.Insert(t, project, schema.Event{Time: storetest.At("2025-06-02 10:00:00"), Anonymous: "v1", User: "ann", Name: "sign_in"})
	require.NoError(t, derive.RunDerivations(t.Context(), project))
	assert.Equal(t, []string{"ann"}, listed(t, project, "filter=segment:eq:Early"))
	assert.Equal(t, []string{"sign_in", "view"}, reporttest.Rows(t, reporttest.Run(t, project, "timeline", "user=v1"), "event"))
}
