// Package config reads Footfall's settings. A flag beats the environment, which beats the file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2"
)

// Config holds every setting. configs/footfall.example.toml explains each.
type Config struct {
	Data           string         `toml:"data"`
	Listen         string         `toml:"listen"`
	PublicURL      string         `toml:"public_url"`
	TrustedProxies []netip.Prefix `toml:"trusted_proxies"`
	GeoIP          string         `toml:"geoip"`
	MetricsListen  string         `toml:"metrics_listen"`
	Log            Log            `toml:"log"`
	ClickHouse     ClickHouse     `toml:"clickhouse"`
	OIDC           OIDC           `toml:"oidc"`
	Mail           Mail           `toml:"mail"`
	Sources        []Source       `toml:"source"`
	Shops          []Shop         `toml:"shop"`
}

// ClickHouse selects the database and limits what one query may take.
type ClickHouse struct {
	URL          string   `toml:"url"`
	Cluster      string   `toml:"cluster"`
	PasswordFile string   `toml:"password_file"`
	CAFile       string   `toml:"ca_file"`
	EngineMemory Bytes    `toml:"engine_memory"`
	QueryMemory  Bytes    `toml:"query_memory"`
	QueryTimeout Duration `toml:"query_timeout"`
}

// OIDC names an identity provider.
type OIDC struct {
	Issuer       string `toml:"issuer"`
	ClientID     string `toml:"client_id"`
	ClientSecret string `toml:"client_secret"`
}

// Source is a file or folder that serve watches. Its options are those of the load command.
type Source struct {
	Project     string            `toml:"project"`
	Path        string            `toml:"path"`
	Format      string            `toml:"format"`
	Columns     []string          `toml:"columns"`
	Map         map[string]string `toml:"map"`
	Set         map[string]string `toml:"set"`
	Encoding    string            `toml:"encoding"`
	DateOrder   string            `toml:"date_order"`
	Decimal     string            `toml:"decimal"`
	Append      bool              `toml:"append"`
	Replace     bool              `toml:"replace"`
	Sites       []string          `toml:"sites"`
	LogFormat   string            `toml:"log_format"`
	KeepBots    bool              `toml:"keep_bots"`
	UploadsOnly bool              `toml:"uploads_only"`
}

// Shop is a set of business tables that serve reads on a schedule.
type Shop struct {
	Project  string `toml:"project"`
	Source   string `toml:"source"`
	Schedule string `toml:"schedule"`
	// Mapping is the path of a file that says what the shop calls its tables, columns and statuses.
	Mapping string `toml:"mapping"`
}

// Bytes is a size written like "4GB".
type Bytes uint64

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bytes) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	*b = Bytes(size)
	return err
}

// Duration is a time span written like "30s".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	return err
}

// Default returns the settings of an installation that configures nothing.
func Default() Config {
	home, _ := os.UserHomeDir()
	return Config{
		Data:       filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "footfall"),
		Listen:     "127.0.0.1:8080",
		ClickHouse: ClickHouse{EngineMemory: 4e9, QueryMemory: 2e9, QueryTimeout: Duration{time.Minute}},
	}
}

// Load reads the file at path, else the one that FOOTFALL_CONFIG names, and then the environment.
func Load(path string) (Config, error) {
	config := Default()
	if path = cmp.Or(path, os.Getenv("FOOTFALL_CONFIG")); path != "" {
		if err := ReadTOML(path, &config); err != nil {
			return config, fmt.Errorf("configuration %s: %w", path, err)
		}
	}
	return config, config.readEnvironment()
}

// ReadTOML decodes a file, and refuses settings that the target does not have.
func ReadTOML(path string, target any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = toml.NewDecoder(file).DisallowUnknownFields().Decode(target)
	// The decoder's own excerpts would print neighbouring lines, which may hold passwords.
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown setting %s", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}
