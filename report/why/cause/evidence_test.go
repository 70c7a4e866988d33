package cause

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFewCasesAgainstNoneAreNotNotable(t *testing.T) {
	assert.InDelta(t, 2.08, TotalEvidence(Pair{Tally{Size: 156}, Tally{Size: 151, Hits: 2}}, true), 0.01)
	assert.InDelta(t, 8.0, TotalEvidence(Pair{Tally{Size: 100, Hits: 40}, Tally{Size: 100, Hits: 60}}, true), 1e-9)
	assert.InDelta(t, 3.0, TotalEvidence(Pair{Now: Tally{Size: 3}}, false), 1e-9)
}
