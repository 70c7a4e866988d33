// Package mysqldb connects to the MySQL or MariaDB of a mysql:// address, and keeps its password out of every message.
package mysqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// PasswordVariable supplies the password of an address that has none, which keeps it off command lines.
const PasswordVariable = "FOOTFALL_MYSQL_PASSWORD"

// ErrAddress never quotes the address, as any part of a malformed one may be the password.
var ErrAddress = errors.New("a MySQL address looks like mysql://user:password@host:3306/database, " +
	"and may end in ?tls=true or ?socket=PATH")

// IsAddress reports whether text is meant as the address of a database, even one that Open refuses.
// Such text must not be shown.
func IsAddress(text string) bool {
	login, _, hasLogin := strings.Cut(text, "@")
	return strings.Contains(text, "://") || strings.HasPrefix(strings.ToLower(text), "mysql:") || hasLogin &&
		strings.Contains(login, ":")
}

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

// parse cuts the login off at the last @, because url.Parse would take a password's / or # for the end of the host.
func parse(address string) (*mysql.Config, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	at := strings.LastIndex(rest, "@")
	place, err := url.Parse("//" + rest[at+1:])
	if scheme = strings.ToLower(scheme); scheme != "mysql" && scheme != "mariadb" || at < 0 || err != nil ||
		len(place.Path) < 2 {
		return nil, ErrAddress
	}
	user, password, _ := strings.Cut(rest[:at], ":")
	config, options := mysql.NewConfig(), place.Query()
	config.User, config.Passwd = unescape(user), cmp.Or(unescape(password), os.Getenv(PasswordVariable))
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(place.Hostname(), "localhost"), cmp.Or(place.Port(),
		"3306"))
	config.DBName, config.TLSConfig = place.Path[1:], cmp.Or(options.Get("tls"), "preferred")
	if options.Has("socket") {
		config.Net, config.Addr, config.TLSConfig = "unix", options.Get("socket"), "false"
	}
	options.Del("tls")
	options.Del("socket")
	if len(options) > 0 {
		return nil, ErrAddress
	}
	config.Timeout, config.ReadTimeout, config.WriteTimeout = 10*time.Second, 30*time.Minute, 10*time.Minute
	config.Logger = &mysql.NopLogger{}
	config.Params = map[string]string{"time_zone": "'+00:00'", "sql_mode": "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
		"net_write_timeout": "1800"}
	return config, nil
}

// unescape leaves text with a bare % as it was typed.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// Quote makes any text the name of a table or column.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
