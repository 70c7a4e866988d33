package config

import (
	"fmt"
	"log/slog"
	"strings"
)

// Log says what is logged, and in which form.
type Log struct {
	Format LogFormat  `toml:"format"`
	Level  slog.Level `toml:"level"`
}

// LogFormat is written "text" or "json".
type LogFormat struct{ JSON bool }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *LogFormat) UnmarshalText(text []byte) error {
	switch name := strings.ToLower(string(text)); name {
	case "text", "json":
		f.JSON = name == "json"
		return nil
	}
	return fmt.Errorf("the log format %q is neither text nor json", text)
}
