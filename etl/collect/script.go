package collect

import (
	_ "embed"
	"regexp"
)

//go:embed script.js
var scriptSource []byte

// Script is the tracking script for web pages, without its comments and indentation.
var Script = regexp.MustCompile(`(?ms)^\s*//[^\n]*\n|^\s*/\*\*.*?\*/\n|/\*\*.*?\*/ |^\s+`).ReplaceAll(scriptSource, nil)

// PostHogConfig tells posthog-js where to send, and that there are no flags or recordings.
// It leaves surveys out, because even "false" makes the SDK fetch their script.
const PostHogConfig = `{"supportedCompression":["gzip-js"],"autocapture_opt_out":true,"hasFeatureFlags":false,` +
	`"analytics":{"endpoint":"/i/v0/e/"},"sessionRecording":false,"heatmaps":false,` +
	`"flags":{},"featureFlags":{},"errorsWhileComputingFlags":false}`
