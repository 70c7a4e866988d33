package config

import (
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

func (c *Config) readEnvironment() error {
	for name, set := range map[string]func([]byte) error{
		"FOOTFALL_DATA":                     text(&c.Data),
		"FOOTFALL_LISTEN":                   text(&c.Listen),
		"FOOTFALL_PUBLIC_URL":               text(&c.PublicURL),
		"FOOTFALL_TRUSTED_PROXIES":          c.setTrustedProxies,
		"FOOTFALL_GEOIP":                    text(&c.GeoIP),
		"FOOTFALL_METRICS_LISTEN":           text(&c.MetricsListen),
		"FOOTFALL_LOG_FORMAT":               c.Log.Format.UnmarshalText,
		"FOOTFALL_LOG_LEVEL":                c.Log.Level.UnmarshalText,
		"FOOTFALL_CLICKHOUSE_PASSWORD_FILE": text(&c.ClickHouse.PasswordFile),
		"FOOTFALL_CLICKHOUSE_CA_FILE":       text(&c.ClickHouse.CAFile),
		"FOOTFALL_CLICKHOUSE_URL":           text(&c.ClickHouse.URL),
		"FOOTFALL_CLICKHOUSE_CLUSTER":       text(&c.ClickHouse.Cluster),
		"FOOTFALL_CLICKHOUSE_ENGINE_MEMORY": c.ClickHouse.EngineMemory.UnmarshalText,
		"FOOTFALL_CLICKHOUSE_QUERY_MEMORY":  c.ClickHouse.QueryMemory.UnmarshalText,
		"FOOTFALL_CLICKHOUSE_QUERY_TIMEOUT": c.ClickHouse.QueryTimeout.UnmarshalText,
		"FOOTFALL_OIDC_ISSUER":              text(&c.OIDC.Issuer),
		"FOOTFALL_OIDC_CLIENT_ID":           text(&c.OIDC.ClientID),
		"FOOTFALL_OIDC_CLIENT_SECRET":       text(&c.OIDC.ClientSecret),
		"FOOTFALL_MAIL_HOST":                text(&c.Mail.Host),
		"FOOTFALL_MAIL_PORT":                number(&c.Mail.Port),
		"FOOTFALL_MAIL_TLS":                 text(&c.Mail.TLS),
		"FOOTFALL_MAIL_USERNAME":            text(&c.Mail.Username),
		"FOOTFALL_MAIL_PASSWORD":            text(&c.Mail.Password),
		"FOOTFALL_MAIL_FROM":                text(&c.Mail.From),
		"FOOTFALL_MAIL_CA_FILE":             text(&c.Mail.CAFile),
	} {
		if value := os.Getenv(name); value != "" {
			if err := set([]byte(value)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func text(setting *string) func([]byte) error {
	return func(value []byte) error {
		*setting = string(value)
		return nil
	}
}

func number(setting *int) func([]byte) error {
	return func(value []byte) (err error) {
		*setting, err = strconv.Atoi(string(value))
		return err
	}
}

func (c *Config) setTrustedProxies(list []byte) error {
	c.TrustedProxies = nil
	for network := range strings.SplitSeq(string(list), ",") {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(network))
		if err != nil {
			return err
		}
		c.TrustedProxies = append(c.TrustedProxies, prefix)
	}
	return nil
}
