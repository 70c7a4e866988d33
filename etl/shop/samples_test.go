//go:build mysql && shared

package shop_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/etl/shop/shoptest"
	"footfall/store/mysqldb/mysqltest"
	"footfall/store/storetest"
)

func TestMySQLDumpGivesTheFactsOfItsFiles(t *testing.T) {
	samples := os.Getenv("FOOTFALL_SAMPLES")
	require.NotEmpty(t, samples, "FOOTFALL_SAMPLES must name the folder that holds shop-dump.sql and shop/")
	dump, err := os.ReadFile(filepath.Join(samples, "shop-dump.sql"))
	require.NoError(t, err)
	server := mysqltest.Start(t)
	server.Run(string(dump))

	live, files := storetest.Project(t, "Asia/Shanghai"), storetest.Project(t, "Asia/Shanghai")
	require.Equal(t, shoptest.Load(t, files, filepath.Join(samples, "shop")).Tables, shoptest.Load(t, live, server.Address).Tables)
	require.Equal(t, facts(t, files), facts(t, live))
	require.Equal(t, server.Run("SELECT CONCAT(COUNT(*), ',', SUM(total_amount)) FROM order_info"), rows(t, live, "orders", "orders,amount"))
}
