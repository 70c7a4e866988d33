package lookups_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/backup"
	"footfall/etl"
	"footfall/etl/format"
	"footfall/etl/shop/shoptest"
	"footfall/lookups"
	"footfall/query/plan"
	"footfall/report/people"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/derive"
	"footfall/store/privacy"
	"footfall/store/rebuild"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
	"footfall/workspace"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const companies = "workspace,plan,seats\nw1,pro,12\nw2,free,3\n"

func withEvents(t *testing.T, project *store.Project) *store.Project {
	var events []schema.Event
	for _, who := range []string{"ann w1", "ann w1", "bob w1", "cy w2", "dee w3", "eve "} {
		user, team, _ := strings.Cut(who, " ")
		events = append(events, schema.Event{
			Time: storetest.At("2025-03-01 10:00:00"), User: user, Name: "open",
			Props: []schema.Prop{{Name: "workspace", Value: team}, {Name: "email", Value: user + "@example.com"}},
		})
	}
	storetest.Insert(t, project, events...)
	return project
}

func try(t *testing.T, project *store.Project, name, on, content string) (lookups.Loaded, error) {
	path := filepath.Join(shoptest.Folder(t, shoptest.Files{"table.csv": content}), "table.csv")
	return lookups.Load(t.Context(), project, path, lookups.Request{Name: name, On: on})
}

func load(t *testing.T, project *store.Project, name, on, content string) lookups.Loaded {
	t.Helper()
	loaded, err := try(t, project, name, on, content)
	require.NoError(t, err)
	return loaded
}

func eventsBy(t *testing.T, project *store.Project, field string, want ...string) {
	t.Helper()
	table := reporttest.Run(t, project, "trends", "interval=none", "by="+field)
	assert.ElementsMatch(t, want, reporttest.Rows(t, table, field+",value"))
}

func TestLoadingAgainReplacesAndAFaultChangesNothing(t *testing.T) {
	t.Parallel()
	project := withEvents(t, storetest.Project(t, "UTC"))
	described, err := lookups.Describe(t.Context(), project, reporttest.Now,
		load(t, project, "company", "prop.workspace", companies).Table)
	require.NoError(t, err)
	assert.Equal(t, plan.Matches{All: 6, Keyed: 5, Found: 4, Missing: []string{"w3"}}, described.Matches)

	for want, args := range map[string][3]string{
		"is repeated":       {"company", "", companies + "w1,team,1\n"},
		"no field":          {"company", "workspace", companies},
		"joins on itself":   {"company", "company.plan", companies},
		"name the field":    {"other", "", companies},
		"is reserved":       {"user", "user", companies},
		"a letter and then": {"a.b", "user", companies},
	} {
		_, err := try(t, project, args[0], args[1], args[2])
		assert.ErrorContains(t, err, want)
	}
	eventsBy(t, project, "company.plan", "pro,3", "free,1", ",2")

	load(t, project, "company", "", "plan,workspace\nteam,w3\n")
	eventsBy(t, project, "company.plan", "team,1", ",5")
	assert.Equal(t, "1", strings.Trim(sample.Text(t, project, "SELECT uniqExact(load) FROM lookup_cells"), "()"))
}

func TestWhatIsInUseStays(t *testing.T) {
	t.Parallel()
	ctx, project := t.Context(), withEvents(t, storetest.Project(t, "UTC"))
	load(t, project, "company", "prop.workspace", companies)
	load(t, project, "plan", "company.plan", "plan,price\npro,20\n")
	eventsBy(t, project, "plan.price", "20,3", ",3")
	require.NoError(t, workspace.AddDashboard(ctx, project, "Sales",
		workspace.Tile{Name: "Large", Report: "trends", Query: "filter=company.seats:gte:10"}))

	require.EqualError(t, lookups.Delete(ctx, project, "company"),
		"“company” cannot be deleted while these use it: plan (lookup table), Large (saved report), Sales (dashboard).")
	_, err := try(t, project, "company", "", "workspace,plan\nw1,pro\n")
	require.ErrorContains(t, err, "lacks the column seats, which these use: Large (saved report)")

	require.NoError(t, lookups.Delete(ctx, project, "plan"))
	require.ErrorIs(t, lookups.Delete(ctx, project, "plan"), catalog.ErrNotFound)
	_, err = reporttest.Try(t, project, "trends", "by=plan.price")
	require.ErrorContains(t, err, "unknown field")
}

func TestGroupCallsFillATable(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	const calls = `{"event":"open","distinct_id":"ann","timestamp":"2025-03-01T10:00:00Z","uuid":"1","properties":{"$groups":{"company":"c1"}}}
{"event":"$groupidentify","distinct_id":"ann","timestamp":"2025-03-02T10:00:00Z","uuid":"2","properties":{"$group_type":"company","$group_key":"c1","$group_set":{"plan":"pro"}}}
{"event":"open","distinct_id":"bob","timestamp":"2025-03-03T10:00:00Z","uuid":"3","properties":{"$groups":{"company":"c1"}}}
`
	path := filepath.Join(shoptest.Folder(t, shoptest.Files{"calls.jsonl": calls}), "calls.jsonl")
	_, err := etl.Load(t.Context(), project, []string{path}, etl.Options{Format: format.Options{Format: "posthog"}})
	require.NoError(t, err)
	load(t, project, "company", "prop.group.company", "id,owner\nc1,Sales\n")
	eventsBy(t, project, "company.plan", "pro,2")
	eventsBy(t, project, "company.owner", "Sales,2")

	require.NoError(t, lookups.Delete(t.Context(), project, "company"))
	require.ErrorContains(t, lookups.Delete(t.Context(), project, "company"), "comes from group calls")
	tables, err := lookups.List(t.Context(), project, reporttest.Now, "")
	require.NoError(t, err)
	require.Len(t, tables, 1)
	assert.EqualValues(t, 2, tables[0].Matches.Found)
	require.NoError(t, tables[0].Each(t.Context(), project, 5, func(cells []string) error {
		assert.Equal(t, []string{"c1", "pro"}, cells)
		return nil
	}))
}

func TestOrdersJoinOnTheirOwnFields(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	sample.Events(t, project)
	sample.Shop(t, project)
	catalogue := load(t, project, "sku", "sku_id", "sku,margin,supplier\ntea,0.4,Hill\n")
	load(t, project, "crm", "account", "account,owner\nacct-41,North\n")
	for question, want := range map[string][]string{
		"products by=sku.supplier filter=sku.margin:gte:0.3": {"42.50"},
		"products by=sku.supplier filter=sku.margin:gte:0.5": nil,
		"orders interval=none by=crm.owner":                  {"30.00", "12.50"},
	} {
		args := strings.Fields(question)
		assert.ElementsMatch(t, want, reporttest.Rows(t, reporttest.Run(t, project, args[0], args[1:]...), "amount"), question)
	}
	described, err := lookups.Describe(t.Context(), project, reporttest.Now, catalogue.Table)
	require.NoError(t, err)
	assert.True(t, described.OfOrders)
	assert.EqualValues(t, 2, described.Matches.Found)

	stranger := project.SeenBy(store.Visitors)
	assert.Equal(t, []string{"Hill"}, reporttest.Rows(t, reporttest.Run(t, stranger, "products", "by=sku.supplier"), "sku.supplier"))
	_, err = reporttest.Try(t, stranger, "orders", "by=crm.owner")
	require.ErrorContains(t, err, "only members")
}

func TestAPersonsRowsAreExportedAndErased(t *testing.T) {
	t.Parallel()
	ctx, project := t.Context(), withEvents(t, storetest.Project(t, "UTC"))
	const crm, mail = "id,town\nann,Aarhus\nbob,Bergen\n", "mail,score\nann@example.com,71\nbob@example.com,72\n"
	load(t, project, "crm", "user", crm)
	load(t, project, "mail", "prop.email", mail)
	load(t, project, "company", "prop.workspace", companies)
	person, _ := reporttest.Run(t, project, "timeline", "user=ann").Meta.Extra["person"].(*people.Person)
	assert.Equal(t, map[string]string{"crm.town": "Aarhus", "mail.score": "71"}, person.Traits)
	_, err := reporttest.Try(t, project.SeenBy(store.Visitors), "trends", "by=crm.town")
	require.ErrorContains(t, err, "only members")

	_, err = privacy.Erase(ctx, project, "ann")
	require.NoError(t, err)
	require.NoError(t, derive.RunDerivations(ctx, project))
	const cells = "SELECT value FROM lookup_cells SETTINGS apply_deleted_mask = 0"
	assert.NotRegexp(t, "ann|Aarhus|71", sample.Text(t, project, cells))
	assert.Equal(t, 1, load(t, project, "crm", "", crm).Erased)
	assert.Equal(t, 1, load(t, project, "mail", "", mail).Erased)
	assert.NotRegexp(t, "ann|Aarhus|71", sample.Text(t, project, cells))
	eventsBy(t, project, "crm.town", "Bergen,1", ",3")
	eventsBy(t, project, "company.plan", "pro,1", "free,1", ",2")
}

func TestErasureFollowsKeysThroughTablesAndRepeatedIDs(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for _, who := range []string{"1 1", "2 3", "3 2"} { // only user 1 has seen the article 1
		user, article, _ := strings.Cut(who, " ")
		events = append(events, schema.Event{
			Time: storetest.At("2025-03-01 10:00:00"), User: user, Name: "open",
			Props: []schema.Prop{{Name: "login", Value: user}, {Name: "article", Value: article}},
		})
	}
	storetest.Insert(t, project, events...)
	load(t, project, "crm", "prop.login", "id,email,tier\n1,gone@example.com,gold\n2,bob@example.com,tin\n")
	load(t, project, "mail", "crm.email", "mail,phone\ngone@example.com,gone-555\nbob@example.com,556\n")
	load(t, project, "calls", "mail.phone", "phone,note\ngone-555,gone\n556,called\n")
	load(t, project, "tier", "crm.tier", "tier,support\ngold,daily\n")
	load(t, project, "article", "prop.article", "id,title\n1,Welcome\n")

	_, err := privacy.Erase(t.Context(), project, "1")
	require.NoError(t, err)
	cells := sample.Text(t, project, "SELECT value FROM lookup_cells ORDER BY value SETTINGS apply_deleted_mask = 0")
	assert.NotContains(t, cells, "gone")
	assert.Regexp(t, "Welcome.*called.*daily", cells)
}

func TestErasureFollowsAUserPropertyInWhichEveryoneDiffers(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	block := project.NewBlock()
	for n := range 20 {
		block.Identify(&schema.Event{Time: storetest.At("2025-03-01 10:00:00"), User: fmt.Sprint("u", n)},
			[]schema.Prop{{Name: "crm_ref", Value: fmt.Sprint("c", n)}, {Name: "town", Value: fmt.Sprint("t", min(n, 5))}})
	}
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
	load(t, project, "crm", "user.crm_ref", "ref,note\nc0,gone\nc1,kept\n")
	load(t, project, "town", "user.town", "town,size\nt0,small\n")

	_, err := privacy.Erase(t.Context(), project, "u0")
	require.NoError(t, err)
	cells := sample.Text(t, project, "SELECT value FROM lookup_cells ORDER BY value SETTINGS apply_deleted_mask = 0")
	assert.NotContains(t, cells, "gone")
	assert.Regexp(t, "kept.*small", cells)
}

func TestAUnitFromALookupColumnHasTheColumnsThatJoinOnIt(t *testing.T) {
	t.Parallel()
	project := withEvents(t, storetest.Project(t, "UTC"))
	load(t, project, "company", "prop.workspace", "workspace,parent\nw1,north\nw2,north\nw3,south\n")
	load(t, project, "parent", "company.parent", "parent,region\nnorth,EU\nsouth,US\n")
	list := reporttest.Run(t, project, "people", "unit=company.parent", "sort=unit")
	assert.Equal(t, []string{"north,3,EU", "south,1,US"}, reporttest.Rows(t, list, "unit,members,parent.region"))
}

func TestASumOfAUnitsColumnSaysThatItCountsEvents(t *testing.T) {
	t.Parallel()
	project := withEvents(t, storetest.Project(t, "UTC"))
	load(t, project, "company", "prop.workspace", companies)
	for measure, notes := range map[string]int{"sum": 1, "avg": 1, "max": 0} {
		table := reporttest.Run(t, project, "trends", "unit=prop.workspace", "field=company.seats", "measure="+measure)
		assert.Len(t, table.Meta.Notes, notes, measure)
	}
}

func TestTablesOutlastABackupAndAnotherTimeZone(t *testing.T) {
	t.Parallel()
	ctx, s, file := t.Context(), storetest.Open(t, storetest.Data(t)), filepath.Join(t.TempDir(), "all.backup")
	project, err := s.CreateProject(ctx, store.ProjectInfo{Name: "saas", Timezone: "UTC"})
	require.NoError(t, err)
	load(t, withEvents(t, project), "company", "prop.workspace", companies)
	_, err = backup.Write(ctx, s, file)
	require.NoError(t, err)
	require.NoError(t, lookups.Delete(ctx, project, "company"))
	_, err = backup.Restore(ctx, s, file, true)
	require.NoError(t, err)

	project, err = s.Project(ctx, "saas")
	require.NoError(t, err)
	eventsBy(t, project, "company.plan", "pro,3", "free,1", ",2")
	require.NoError(t, rebuild.InTimezone(ctx, project, "Asia/Tokyo"))
	project, err = s.Project(ctx, "saas")
	require.NoError(t, err)
	eventsBy(t, project, "company.seats", "12,3", "3,1", ",2")
}
