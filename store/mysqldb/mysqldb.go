// Package mysqldb connects to the MySQL or MariaDB of a mysql:// address, and keeps its password out of every message.
package mysqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"footfall/store/dbaddress"
)

// PasswordVariable supplies the password of an address that has none, which keeps it off command lines.
const PasswordVariable = "FOOTFALL_MYSQL_PASSWORD"

// ErrAddress never quotes the address, as any part of a malformed one may be the password.
var ErrAddress = errors.New("a MySQL address looks like mysql://user:password@host:3306/database, " +
	"and may end in ?tls=true or ?socket=PATH")

// IsAddress reports whether text is meant as the address of a MySQL or MariaDB database.
func IsAddress(text string) bool { return dbaddress.HasScheme(text, "mysql", "mariadb") }

// DB is an open database. Its sessions run in UTC.
type DB struct {
	*sql.DB
	// Name says where the database is, without user or password.
	Name string
}

// Name says where a database is, without user or password.
func Name(address string) string {
	config, err := parse(address)
	if err != nil {
		return "mysql://"
	}
	return "mysql://" + config.Addr + "/" + config.DBName
}

// Open connects and logs in.
func Open(ctx context.Context, address string) (*DB, error) {
	config, err := parse(address)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, ErrAddress
	}
	db := &DB{DB: sql.OpenDB(connector), Name: Name(address)}
	greeting, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	if err := db.PingContext(greeting); err != nil {
		return nil, errors.Join(fmt.Errorf("connecting to %s: %w", db.Name, err), db.Close())
	}
	return db, nil
}

func parse(text string) (*mysql.Config, error) {
	address, ok := dbaddress.Parse(text, "tls", "socket")
	if !ok || !IsAddress(text) {
		return nil, ErrAddress
	}
	config, options := mysql.NewConfig(), address.Options
	config.User, config.Passwd = address.User, cmp.Or(address.Password, os.Getenv(PasswordVariable))
	config.Net, config.Addr = "tcp", address.Server("3306")
	config.DBName, config.TLSConfig = address.Database, cmp.Or(options.Get("tls"), "preferred")
	if options.Has("socket") {
		config.Net, config.Addr, config.TLSConfig = "unix", options.Get("socket"), "false"
	}
	config.Timeout, config.ReadTimeout, config.WriteTimeout = 10*time.Second, 30*time.Minute, 10*time.Minute
	config.Logger = &mysql.NopLogger{}
	config.Params = map[string]string{"time_zone": "'+00:00'", "sql_mode": "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
		"net_write_timeout": "1800"}
	return config, nil
}

// Quote makes any text the name of a table or column.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
