//go:build mysql

package export_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"footfall/report"
	"footfall/report/export"
	"footfall/report/output"
	"footfall/store/mysqldb/mysqltest"
)

func TestMySQLExportReplacesItsOwnStamp(t *testing.T) {
	server := mysqltest.Start(t)
	write := func(table string, rows output.Pages) error {
		_, err := export.Write(t.Context(), export.Target{To: server.Address, Table: table}, rows)
		return err
	}
	const table = "ads`; x?"
	require.NoError(t, write(table, pages(7, "old", nil)))
	require.NoError(t, write(table, pages(1, "it's 😀", nil)))
	require.NoError(t, write(table, pages(7, "new", nil)))
	require.ErrorIs(t, write(table, pages(7, "lost", errHalfway)), errHalfway)
	require.Equal(t, []string{
		"2025-03-07\t1\tit's 😀\t-10.100000\tNULL\t2025-03-07 08:00:00.000", "2025-03-07\t7\tnew\t-10.100000\tNULL\t2025-03-07 08:00:00.000",
	}, server.Run("SELECT * FROM `ads``; x?` ORDER BY recent_days"))

	server.Run("CREATE TABLE old (dt DATE) ENGINE = MyISAM; CREATE TABLE other (dt DATE, recent_days INT); INSERT INTO other VALUES ('2025-03-07', 7)")
	require.ErrorContains(t, write("old", pages(7, "x", nil)), "InnoDB")
	require.ErrorContains(t, write("other", pages(7, "x", nil)), "Unknown column 'prop.a`b'")
	require.Equal(t, []string{"1"}, server.Run("SELECT COUNT(*) FROM other"))
}

// Under READ COMMITTED no gap is locked, so nothing else keeps two exports apart.
func TestMySQLExportsAtOnceLeaveOneCopy(t *testing.T) {
	server := mysqltest.Start(t)
	server.Run("SET GLOBAL innodb_force_primary_key = ON; SET GLOBAL TRANSACTION ISOLATION LEVEL READ COMMITTED")
	var exports errgroup.Group
	for range 4 {
		exports.Go(func() error {
			slow := func(yield func(*report.Table, error) bool) {
				pages(7, "x", nil)(yield)
				time.Sleep(200 * time.Millisecond)
			}
			_, err := export.Write(t.Context(), export.Target{To: server.Address, Table: "stats"}, slow)
			return err
		})
	}
	require.NoError(t, exports.Wait())
	require.Equal(t, []string{"1"}, server.Run("SELECT COUNT(*) FROM stats"))
}
