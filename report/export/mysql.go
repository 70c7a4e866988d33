package export

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/report"
	"footfall/report/output"
	"footfall/store/mysqldb"
)

var mysqlTypes = map[report.Type]string{
	report.Text: "MEDIUMTEXT", report.Date: "DATE", report.Time: "DATETIME(3)", report.Boolean: "BOOLEAN",
	report.Integer: "BIGINT",
	report.Number:  "DECIMAL(38, 9)", report.Rate: "DOUBLE", report.Seconds: "DOUBLE", report.Money: "DECIMAL(38, 6)",
}

// cellsPerInsert keeps a statement well below MySQL's limits on placeholders and packet size.
const cellsPerInsert = 10_000

const lockWait = 20 * time.Minute

// rowID is the primary key that some servers require. Those that can hide a column leave it out of SELECT *.
const rowID = "footfall_row BIGINT UNSIGNED NOT NULL AUTO_INCREMENT /*!80023 INVISIBLE */ /*M!100303 INVISIBLE */"

func writeMySQL(ctx context.Context, target Target, pages output.Pages) error {
	if target.Table == "" {
		return errors.New("name the MySQL table with --table")
	}
	db, err := mysqldb.Open(ctx, target.To)
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := lockTable(ctx, db, target.Table)
	if err != nil {
		return fmt.Errorf("%s, table %s: %w", db.Name, target.Table, err)
	}
	defer conn.Close()
	ctx, rollBack := context.WithCancel(ctx)
	defer rollBack()
	var transaction *sql.Tx
	for page, err := range pages {
		if err != nil {
			return err
		}
		if transaction == nil {
			transaction, err = begin(ctx, conn, target.Table, page)
		}
		if err == nil {
			err = insert(ctx, transaction, target.Table, page)
		}
		if err != nil {
			return fmt.Errorf("%s, table %s: %w", db.Name, target.Table, err)
		}
	}
	return transaction.Commit()
}

// lockTable waits for other exports to the table, since neither would see the rows that the other has yet to commit.
// The lock lasts as long as the connection.
func lockTable(ctx context.Context, db *mysqldb.DB, table string) (*sql.Conn, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	var taken sql.NullBool
	err = conn.QueryRowContext(ctx, "SELECT GET_LOCK(SHA2(CONCAT('footfall ', DATABASE(), '.', LOWER(?)), 224), ?)",
		table, lockWait.Seconds()).Scan(&taken)
	if err == nil && !taken.Bool {
		err = fmt.Errorf("another export has been writing to it for %v", lockWait)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// begin creates the table, which MySQL cannot do within a transaction, and then deletes the rows with the page's stamp.
func begin(ctx context.Context, db *sql.Conn, table string, page *report.Table) (*sql.Tx, error) {
	if err := ensureTable(ctx, db, table, page.Columns); err != nil {
		return nil, err
	}
	transaction, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	_, err = transaction.ExecContext(ctx, "DELETE FROM "+mysqldb.Quote(table)+" WHERE dt = ? AND recent_days = ?",
		page.Meta.To.String(), recentDays(page.Meta))
	return transaction, err
}

// ensureTable leaves an existing table as it is, so a user who may not create tables can still export.
func ensureTable(ctx context.Context, db *sql.Conn, table string, columns []report.Column) error {
	var transactions sql.NullString
	err := db.QueryRowContext(ctx, `
		SELECT e.transactions FROM information_schema.tables t
		LEFT JOIN information_schema.engines e ON e.engine = t.engine
		WHERE t.table_schema = DATABASE() AND t.table_name = ?`, table).Scan(&transactions)
	if err == nil && transactions.String == "NO" {
		return errors.New("its engine has no transactions, so a failed export would lose rows: convert it to InnoDB")
	}
	if !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	var definitions []string
	for _, column := range columns {
		definitions = append(definitions, mysqldb.Quote(column.Name)+" "+mysqlTypes[column.Type])
	}
	_, err = db.ExecContext(ctx, fmt.Sprintf(`
		CREATE TABLE IF NOT EXISTS %s (%s, %s, PRIMARY KEY (footfall_row), KEY (dt, recent_days))
		ENGINE = InnoDB DEFAULT CHARSET = utf8mb4`, mysqldb.Quote(table), strings.Join(definitions, ", "), rowID))
	return err
}

func insert(ctx context.Context, transaction *sql.Tx, table string, page *report.Table) error {
	var names []string
	for _, column := range page.Columns {
		names = append(names, mysqldb.Quote(column.Name))
	}
	placeholders := ", (?" + strings.Repeat(", ?", len(names)-1) + ")"
	for rows := range slices.Chunk(page.Rows, max(1, cellsPerInsert/len(names))) {
		var values []any
		for _, row := range rows {
			for i, cell := range row {
				values = append(values, mysqlValue(page.Columns[i], cell))
			}
		}
		statement := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", mysqldb.Quote(table), strings.Join(names, ", "),
			strings.Repeat(placeholders, len(rows))[2:])
		if _, err := transaction.ExecContext(ctx, statement, values...); err != nil {
			return err
		}
	}
	return nil
}

// mysqlValue gives times as the project's clock shows them, and decimals as text so that they stay exact.
func mysqlValue(column report.Column, cell any) any {
	switch value := cell.(type) {
	case nil, bool, int64, float64:
		return value
	case time.Time:
		return value.Format("2006-01-02 15:04:05.000")
	}
	return column.Format(cell)
}
