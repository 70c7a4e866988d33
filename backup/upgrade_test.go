package backup_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/backup"
	"footfall/etl"
	"footfall/migrations"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
	"footfall/workspace"
)

// The first release loaded the log, erased the user u7, answered the reports and wrote the backup. None ever changes.
const (
	format1Log     = "testdata/properties.jsonl.gz"
	format1Reports = "testdata/properties.txt"
	format1Backup  = "testdata/properties.backup"
)

func requireFormat1Numbers(t *testing.T, project *store.Project) {
	t.Helper()
	text, err := os.ReadFile(format1Reports)
	require.NoError(t, err)
	for _, answer := range strings.Split(string(text), "$ ")[1:] {
		lines := strings.Split(strings.TrimSpace(answer), "\n")
		args := append(strings.Fields(lines[0]), "from=2025-02-27", "to=2025-03-01")
		rows := reporttest.Rows(t, reporttest.Run(t, project, args[0], args[1:]...), lines[1])
		require.Equal(t, strings.Join(lines[2:], "\n"), strings.ReplaceAll(strings.Join(rows, "\n"), "null", ""), lines[0])
	}
	require.Equal(t, "(440,2075603689717933388)",
		sample.Text(t, project, "SELECT count(), sum(cityHash64(user, time, seq, event, mapSort(props))) FROM events"))
}

func requireUpgraded(t *testing.T, project *store.Project) {
	t.Helper()
	ctx := t.Context()
	requireFormat1Numbers(t, project)
	assert.Equal(t, "('load_ms',false) ('plan',false) ('trace',false) ('weight',false)",
		sample.Text(t, project, "SELECT name, moving FROM property_columns FINAL"))
	for _, table := range []string{"events", "events_by_name"} {
		assert.Equal(t, "(440,['order_id','store','tags'])",
			sample.Text(t, project, "SELECT count(), arraySort(groupUniqArrayArray(mapKeys(other_props))) FROM "+table))
	}
	assert.Equal(t, "('north',51) ('south',43)", sample.Text(t, project, "SELECT props['store'], count() FROM order_facts GROUP BY 1"))

	keys, err := project.Keys().List(ctx)
	require.NoError(t, err)
	require.Len(t, keys, 1)
	assert.Equal(t, "reports", keys[0].Label)
	_, err = account.Open(project.Store).Find(ctx, "admin@example.com")
	require.NoError(t, err)
	saved, err := workspace.Read(ctx, project)
	require.NoError(t, err)
	assert.Equal(t, "By plan", saved.Reports[len(saved.Reports)-1].Name)

	loaded, err := etl.Load(ctx, project, []string{format1Log}, etl.Options{})
	require.NoError(t, err)
	assert.Equal(t, []int64{0, 450}, []int64{loaded.Events, loaded.Earlier})
	erased := schema.Event{Time: storetest.At("2025-03-01 12:00:00"), User: "u7", Name: "x"}
	assert.Equal(t, 1, storetest.Write(t, project, erased).Withheld)
}

func TestABackupOfFormat1IsUpgraded(t *testing.T) {
	requireUpgraded(t, restored(t, empty(t), format1Backup, false))
}

// killedUpgrade opens a project in a process of its own, and kills that and the engine in the middle.
type killedUpgrade struct {
	*testing.T
	data string
	db   *clickhouse.Database
	log  *os.File
}

func (u killedUpgrade) open() *exec.Cmd {
	return storetest.OpenInAnotherProcess(u.T, u.data, "shop", u.log)
}

// setMerges holds up or releases whatever rewrites events.
func (u killedUpgrade) setMerges(verb string) {
	require.NoError(u, u.db.Alter(u.Context(), "events", "SYSTEM "+verb+" MERGES events"))
}

func (u killedUpgrade) await(table, condition string) {
	require.Eventually(u, func() (found bool) {
		err := u.db.Everywhere(func(holder *clickhouse.Database) error {
			has, _ := holder.HasRows(u.Context(), table, condition) // the table may be still to come
			found = found || has
			return nil
		})
		return found && err == nil
	}, time.Minute, 10*time.Millisecond, condition)
}

func (u killedUpgrade) kill(opener *exec.Cmd) {
	require.NoError(u, opener.Process.Kill())
	require.EqualError(u, opener.Wait(), "signal: killed")
	storetest.KillEngine(u.T, u.data)
	u.await("system.one", "true")
	u.setMerges("START") // on the shards that are left
}

func TestADataFolderOfFormat1IsUpgradedThroughKills(t *testing.T) {
	data := storetest.Data(t)
	images, err := backup.RestoreUnmigrated(t.Context(), storetest.Open(t, data), format1Backup)
	require.NoError(t, err)
	log, err := os.CreateTemp(t.TempDir(), "log")
	require.NoError(t, err)
	defer log.Close()
	u := killedUpgrade{t, data, images[1].DB, log}

	u.setMerges("STOP")
	opener := u.open()
	u.await("system.mutations", "NOT is_done AND command LIKE '%RENAME%'")
	u.kill(opener)

	require.NoError(t, u.db.Locked(t.Context(), "properties", func() error {
		opener = u.open()
		u.await("schema_migrations", fmt.Sprintf("version = %d AND NOT dirty", migrations.SnapshotVersion()))
		u.setMerges("STOP")
		return nil
	}))
	u.await("system.mutations", "NOT is_done AND command LIKE '%p1_text%'")
	meanwhile, err := storetest.Open(t, data).Project(t.Context(), "shop")
	require.NoError(t, err)
	requireFormat1Numbers(t, meanwhile)
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(log.Name())
		return strings.Contains(string(text), `project=shop step="moving properties into columns, month 1 of 2"`)
	}, time.Minute, 50*time.Millisecond, "the upgrade shows its progress")
	u.kill(opener)

	project, err := storetest.Open(t, data).Project(t.Context(), "shop")
	require.NoError(t, err)
	requireUpgraded(t, project)
}
