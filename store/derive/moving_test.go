package derive_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/identity"
	"footfall/store/schema"
	"footfall/store/storetest"
)

var userReports = []string{
	"active", "active by=platform", "active filter=prop.plan:eq:pro", "retention", "trends event=tap measure=users",
	"trends event=tap by=prop.plan", "funnel step=tap step=page_view", "hourly kpi=active_users", "cube",
}

// aboutToMove returns a project as a server has it, in which two visitors have just signed in.
func aboutToMove(t *testing.T) *model {
	m := &model{T: t, project: storetest.Project(t, "UTC"), random: rand.New(rand.NewPCG(1, 2))}
	m.writeRandom(200)
	require.NoError(t, derive.RunDerivations(t.Context(), m.project))
	m.write(schema.Event{Time: m.midnight(6), User: "ann", Anonymous: "v1", Name: "tap"},
		schema.Event{Time: m.midnight(6), User: "cy", Anonymous: "v2", Name: "tap"})
	m.run(derive.SessionsDerivation)
	m.project.Store = &store.Store{Server: m.project.Store.Server}
	m.project.Store.Deriving.Store(true)
	return m
}

func (m *model) alter(table, sql string) {
	require.NoError(m, m.project.DB.Alter(m.Context(), table, sql))
}

func TestReportsNeitherWaitForTheOriginalsToGoNorCountThem(t *testing.T) {
	t.Parallel()
	m := aboutToMove(t)
	sessions, stored := answers(t, m.project, sessionReports...), sessionCount(t, m.project, "events")
	cannotDelete := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"enable_lightweight_delete": 0})
	require.Error(t, derive.Run(cannotDelete, m.project, identity.Derivation))
	during := answers(t, m.project, userReports...)
	assert.Equal(t, sessions, answers(t, m.project, sessionReports...), "sessions are as they were published")
	assert.Greater(t, sessionCount(t, m.project, "events"), stored)

	m.run(identity.Derivation)
	require.Equal(t, sessions, answers(t, m.project, sessionReports...))
	m.run(derive.SessionsDerivation)
	require.Equal(t, stored, sessionCount(t, m.project, "events"))
	require.Equal(t, answers(t, m.project, userReports...), during)
	require.NotEqual(t, sessions, answers(t, m.project, sessionReports...))
	requireAsFromScratch(t, m.project)
}

func TestOrdersAreNotCopiedInTheMiddleOfAMove(t *testing.T) {
	t.Parallel()
	m := aboutToMove(t)
	m.write(schema.Event{Time: m.midnight(2), Anonymous: "v1", Name: "purchase"})
	cannotDelete := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"enable_lightweight_delete": 0})
	require.Error(t, derive.Run(cannotDelete, m.project, identity.Derivation))
	require.EqualValues(t, 2, sessionCount(t, m.project, "events WHERE event = 'purchase'"))
	m.run(shop.Derivation)
	require.EqualValues(t, 1, sessionCount(t, m.project, "orders"))
}

func TestAReportUndoesTheCopiesOfAnInterruptedMove(t *testing.T) {
	t.Parallel()
	m := aboutToMove(t)
	before, stored := answers(t, m.project, userReports...), sessionCount(t, m.project, "events")
	m.alter("journal", "ALTER TABLE journal ADD CONSTRAINT dies CHECK condition != 'true'")
	require.Error(t, derive.Run(t.Context(), m.project, identity.Derivation))
	require.Greater(t, sessionCount(t, m.project, "events"), stored)
	require.Equal(t, before, answers(t, m.project, userReports...))
	m.run(derive.SessionsDerivation)
	requireAsFromScratch(t, m.project)
}

func TestAReportThatAMoveOvertakesIsAskedAgainAndHoldsTheNextBack(t *testing.T) {
	t.Parallel()
	m, attempts := aboutToMove(t), 0
	_, err := report.Ask(t.Context(), reports.Find("active"), report.Request{Project: m.project},
		func(ctx context.Context, _ *report.Query) (int, error) {
			if attempts++; attempts == 1 {
				return 0, derive.Run(ctx, m.project, identity.Derivation)
			}
			m.write(schema.Event{Time: m.midnight(6), User: "ann", Anonymous: fmt.Sprint("v", 1+attempts), Name: "tap"})
			ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
			defer cancel()
			require.ErrorIs(t, derive.Run(ctx, m.project, identity.Derivation), context.DeadlineExceeded)
			require.EqualValues(t, 2, sessionCount(t, m.project, "owners"))
			return 0, nil
		})
	require.NoError(t, err)
	require.Equal(t, 2, attempts)
}
