package clickhouse

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMigrationsStatementNamesItsTable(t *testing.T) {
	for statement, want := range map[string][2]string{
		"\n-- ALTER TABLE other\nCREATE TABLE IF NOT EXISTS events (day Date)": {"CREATE", "events"},
		"CREATE MATERIALIZED VIEW IF NOT EXISTS activity_view TO activity AS":  {"CREATE", "activity_view"},
		"CREATE OR REPLACE VIEW users AS SELECT 1":                             {"CREATE", "users"},
		"ALTER TABLE events\nADD COLUMN IF NOT EXISTS n UInt8":                 {"ALTER", "events"},
		"DROP VIEW IF EXISTS user_days_view SYNC":                              {"DROP", "user_days_view"},
		"TRUNCATE TABLE user_hours":                                            {"TRUNCATE", "user_hours"},
		"TRUNCATE IF EXISTS user_hours":                                        {"TRUNCATE", "user_hours"},
		"INSERT INTO shop_due SELECT 'DROP TABLE events'":                      {},
	} {
		verb, table := subjectOf(statement)
		assert.Equal(t, want, [2]string{verb, table}, statement)
	}
}

func TestADatabaseIsMadeInTheOnlyWayThatClickHouseCloudTakes(t *testing.T) {
	assert.Equal(t, "CREATE DATABASE IF NOT EXISTS shop", createDatabaseSQL("shop"))
}
