package shop

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"footfall/store/mysqldb"
	"footfall/store/pgdb"
)

// dialect is all that differs between the kinds of database.
type dialect struct {
	// name says where a database is, without user or password.
	name  func(address string) string
	open  func(ctx context.Context, address string) (*sql.DB, error)
	quote func(name string) string
	// columnsSQL selects the table, name and type of each column that the user may read.
	columnsSQL string
	// divide is the operator of whole division, and hashSQL the format of a hash that is never negative or null.
	divide, hashSQL string
	// checksumSQL adds up a hash of each row's cells.
	checksumSQL func(cells []string) string
	// textSQL has, by type, the format that selects a column as it is parsed. The key "" stands for the others.
	textSQL map[string]string
}

var mysql = &dialect{
	name: mysqldb.Name, quote: mysqldb.Quote,
	open: func(ctx context.Context, address string) (*sql.DB, error) {
		db, err := mysqldb.Open(ctx, address)
		if err != nil {
			return nil, err
		}
		return db.DB, nil
	},
	columnsSQL: `
		SELECT table_name, column_name, LOWER(data_type) FROM information_schema.columns
		WHERE table_schema = DATABASE()`,
	divide: "DIV", hashSQL: "COALESCE(CRC32(%s), 0)",
	checksumSQL: func(cells []string) string {
		// QUOTE tells null from text and one cell from the next, and bytes have no collations to clash.
		return fmt.Sprintf("SUM(CAST(CONV(LEFT(SHA2(CONCAT(%s), 256), 15), 16, 10) AS UNSIGNED))",
			joinOver(cells, "QUOTE(CAST(%s AS BINARY))", ", "))
	},
	// A timestamp is an instant, shown in the session's zone. A float is shown with six digits, but holds seven.
	textSQL: map[string]string{
		"": "%s", "timestamp": "CONCAT(%s, 'Z')",
		"float": "ROUND(%s + 0e0, GREATEST(2, 6 - FLOOR(LOG10(GREATEST(ABS(%[1]s), 1)))))",
	},
}

// finiteSQL reads infinity, PostgreSQL's way to say never, as null.
const finiteSQL = "CASE WHEN isfinite(%s) THEN %[1]s::text END"

var postgres = &dialect{
	name: pgdb.Name, quote: pgdb.Quote, open: pgdb.Open,
	// The catalogue also has materialized views, which information_schema lacks.
	columnsSQL: `
		SELECT c.relname, a.attname, format_type(COALESCE(NULLIF(t.typbasetype, 0), t.oid), NULL)
		FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
		WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND a.attnum > 0 AND NOT a.attisdropped
			AND pg_table_is_visible(c.oid) AND has_column_privilege(c.oid, a.attnum, 'SELECT')
		ORDER BY c.relname, a.attnum`,
	divide: "/", hashSQL: "COALESCE(hashtext((%s)::text) & 2147483647, 0)",
	checksumSQL: func(cells []string) string {
		return "SUM(hashtextextended(ROW(" + strings.Join(cells, ", ") + ")::text, 0))"
	},
	textSQL: map[string]string{
		"": "%s::text", "bytea": "%s", "money": "%s::numeric::text", "date": finiteSQL,
		"timestamp with time zone": finiteSQL, "timestamp without time zone": finiteSQL,
	},
}

func dialectOf(address string) *dialect {
	if pgdb.IsAddress(address) {
		return postgres
	}
	return mysql
}

// connect takes an address that no dialect knows for a mistyped one of either.
func connect(ctx context.Context, address string) (*sql.DB, error) {
	d := dialectOf(address)
	if d == mysql && !mysqldb.IsAddress(address) {
		return nil, fmt.Errorf("%w; %w", mysqldb.ErrAddress, pgdb.ErrAddress)
	}
	return d.open(ctx, address)
}

// CheckDatabase logs in, and says where the database is without user or password.
func CheckDatabase(ctx context.Context, address string) (name string, err error) {
	db, err := connect(ctx, address)
	if err != nil {
		return "", err
	}
	return sourceName(address), db.Close()
}

func (c liveColumn) isWhole() bool {
	return strings.HasSuffix(c.dataType, "int") || c.dataType == "integer"
}

func (c liveColumn) isBinary() bool {
	return slices.Contains([]string{"binary", "varbinary", "bytea"}, c.dataType)
}
