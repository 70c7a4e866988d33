package alert

import (
	"testing"
	"time"
)

// ShortenTimeout lets a test outwait the client.
func ShortenTimeout(t *testing.T) {
	usual := client.Timeout
	client.Timeout = 50 * time.Millisecond
	t.Cleanup(func() { client.Timeout = usual })
}
