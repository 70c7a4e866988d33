package migrations

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

// released holds the SHA-256 of each migration that installations have already run.
var released = map[string]string{
	"catalog/001_records.up.sql":    "38cddf6008eeb1dc51751a9c544c2781ca02c882e6fc76ad1c8716cc07163777",
	"project/001_events.up.sql":     "b0dfe92659a4878f8d0d7c4729e53229d1aaf6e2d12ffc5caccd4eb3456e5d39",
	"project/002_views.up.sql":      "a5ba1d01ea63293f21cec370d32db5fbe70223fe158b21b55f935b6b1ef18c72",
	"project/003_loading.up.sql":    "063e9740251189060a8a25ebd9a67d10905061f4ea8732f418d7ca1c8ca087c5",
	"project/004_sessions.up.sql":   "5562228087da281fc5a65186f98f9df8412ca74a8dad573115e50c142907f4f4",
	"project/005_shop.up.sql":       "ea060bae6f59e2bca890e1c0fef367823297acb51f63b5a4ff46463114817aa6",
	"project/006_identities.up.sql": "b3362a3f4731d1621c31f7ea5b054a3ad792161ff6f5dee3a44d69e76c4b3952",
	"project/007_sql_views.up.sql":  "b4f2bfa5dad7f1d48f39ef22f7aa6b5f342d2f4edac2e9b10fd0ef146c767bfc",
	"project/008_erasures.up.sql":   "a5d48ea7270ddb2567ba95569a6e62be4ae6113f2caefe48fd82441c9117f839",
	"project/009_segments.up.sql":   "0f9aa4250a1dd433b918a15a5884f9f7f56df8a10d89f34e9250356819ad22ad",
}

func TestReleasedMigrationsNeverChange(t *testing.T) {
	for name, want := range released {
		text, err := Files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%x", sha256.Sum256(text)); got != want {
			t.Errorf("%s has changed since its release: restore it, and add a new migration", name)
		}
	}
}
