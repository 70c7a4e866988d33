package alert

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPathCoversTheFilesThatItNames(t *testing.T) {
	assert.True(t, covers("/logs", "/logs/2025/a.log"))
	assert.True(t, covers("/logs/*.log", "/logs/a.log"))
	assert.True(t, covers("/logs/[a].log", "/logs/[a].log"))
	assert.False(t, covers("/logs", "/logs2/a.log"))
	assert.False(t, covers("/logs/*.log", "/logs/a.csv"))
}
