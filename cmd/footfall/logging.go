package main

import (
	"log/slog"
	"os"

	"footfall/telemetry"
)

// startLogging leaves a faulty configuration for the command to report, since some commands need none.
func startLogging() {
	settings, _ := loadConfig()
	slog.SetLogLoggerLevel(slog.LevelError) // net/http reports panics through package log
	slog.SetDefault(telemetry.NewLogger(os.Stderr, settings.Log))
}
