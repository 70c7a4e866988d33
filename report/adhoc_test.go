package report_test

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/adhoc"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func adHoc(t *testing.T, project *store.Project, sql string) *report.Table {
	t.Helper()
	table, err := adhoc.Run(t.Context(), project, sql)
	require.NoError(t, err, sql)
	return table
}

func TestAdHocHasEveryDocumentedColumnEvenWithoutRows(t *testing.T) {
	manual, err := os.ReadFile("../docs/sql.md")
	require.NoError(t, err)
	views := regexp.MustCompile("(?m)^\\| `(\\w+)` \\|.*\\| (.*) \\|$").FindAllStringSubmatch(string(manual), -1)
	require.Len(t, views, 8)
	project := storetest.Project(t, "UTC")
	for _, view := range views {
		columns := strings.NewReplacer("`", "", "dimensions", strings.Join(schema.Dimensions, ", ")).Replace(view[2])
		var names []string
		for _, column := range adHoc(t, project, "SELECT "+columns+" FROM "+view[1]).Columns {
			names = append(names, column.Name)
		}
		assert.Equal(t, columns, strings.Join(names, ", "))
	}
}

func TestAdHocReadsUsersAndChangesNothing(t *testing.T) {
	project := storetest.Project(t, "Asia/Shanghai")
	storetest.Insert(t, project,
		schema.Event{Time: storetest.At("2025-06-01 17:00:00"), User: "ann", Name: "open", Channel: "ads"},
		schema.Event{Time: storetest.At("2025-06-03 09:00:00"), User: "ann", Name: "open", Channel: "mail"},
		schema.Event{Time: storetest.At("2025-06-03 10:00:00"), Anonymous: "visitor", Name: "open", Channel: "mail"})
	_, err := adhoc.Run(t.Context(), project, "TRUNCATE TABLE events")
	require.ErrorContains(t, err, "readonly")

	users := adHoc(t, project, "SELECT concatWithSeparator(' ', user_id, first_day, last_day, events, active_days, channel) AS line FROM users ORDER BY user_id;\n")
	assert.Equal(t, []string{"ann 2025-06-02 2025-06-03 2 2 ads", "visitor 2025-06-03 2025-06-03 1 1 mail"}, reporttest.Rows(t, users, "line"))
	assert.Equal(t, [][]any{{`{"a":"b"}`, "[1,2]", nil, "?"}}, adHoc(t, project, "SELECT map('a', 'b'), [1, 2], nullIf('', ''), '?'").Rows)
}

func TestAdHocGivesAVisitorsLatestPropertyToTheirUser(t *testing.T) {
	project := storetest.Project(t, "UTC")
	block := project.NewBlock()
	block.Identify(&schema.Event{Time: storetest.At("2025-06-01 09:00:00"), User: "ann"}, []schema.Prop{{Name: "plan", Value: "free"}, {Name: "team", Value: "red"}})
	visit := schema.Event{Time: storetest.At("2025-06-02 09:00:00"), Anonymous: "visitor", Name: "open"}
	block.Append(&visit)
	block.SetTraits(&visit, []schema.Prop{{Name: "plan", Value: "paid"}, {Name: "team", Value: ""}})
	block.Identify(&schema.Event{Time: storetest.At("2025-06-03 09:00:00"), User: "ann", Anonymous: "visitor"}, nil)
	require.NoError(t, project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
	require.NoError(t, derive.RunDerivations(t.Context(), project))
	assert.Equal(t, [][]any{{"ann", "plan", "paid"}}, adHoc(t, project, "SELECT user_id, name, value FROM user_properties JOIN users USING (user)").Rows)
}
