// Package pgdb connects to the PostgreSQL of a postgres:// address, and keeps its password out of every message.
package pgdb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"footfall/store/dbaddress"
)

// PasswordVariable supplies the password of an address that has none, which keeps it off command lines.
const PasswordVariable = "FOOTFALL_POSTGRES_PASSWORD"

// ErrAddress never quotes the address.
var ErrAddress = errors.New("a PostgreSQL address looks like postgres://user:password@host:5432/database, " +
	"and may end in ?schema=NAME, ?sslmode=verify-full or ?host=SOCKET_FOLDER")

var options = []string{"schema", "host", "sslmode", "sslrootcert", "sslcert", "sslkey", "channel_binding"}

// IsAddress reports whether text is meant as the address of a PostgreSQL database.
func IsAddress(text string) bool { return dbaddress.HasScheme(text, "postgres", "postgresql") }

// Name says where a database is, without user or password.
func Name(text string) string {
	address, ok := dbaddress.Parse(text, options...)
	if !ok {
		return "postgres://"
	}
	name := "postgres://" + cmp.Or(address.Options.Get("host"), address.Server("5432")) + "/" + address.Database
	if schema := address.Options.Get("schema"); schema != "" {
		name += "?schema=" + schema
	}
	return name
}

// Open connects and logs in. Its sessions run in UTC.
func Open(ctx context.Context, text string) (*sql.DB, error) {
	address, ok := dbaddress.Parse(text, options...)
	if !ok {
		return nil, ErrAddress
	}
	schema := address.Options.Get("schema")
	address.Options.Del("schema")
	// The driver's errors quote what it parses, so the password is added afterwards.
	public := url.URL{
		Scheme: "postgres", User: url.User(address.User), Host: address.Server("5432"), Path: "/" + address.Database,
		RawQuery: address.Options.Encode(),
	}
	config, err := pgx.ParseConfig(public.String())
	if err != nil {
		return nil, err
	}
	config.Password = cmp.Or(address.Password, os.Getenv(PasswordVariable), config.Password)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // connection pools may not keep prepared statements
	params := config.RuntimeParams
	params["timezone"], params["datestyle"], params["client_encoding"] = "UTC", "ISO", "UTF8"
	if schema != "" {
		params["search_path"] = Quote(schema)
	}
	db := stdlib.OpenDB(*config)
	greeting, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if err := db.PingContext(greeting); err != nil {
		return nil, errors.Join(fmt.Errorf("connecting to %s: %w", Name(text), err), db.Close())
	}
	return db, nil
}

// Quote makes any text the name of a table or column.
func Quote(name string) string { return pgx.Identifier{name}.Sanitize() }
