package etl

import (
	"strings"
	"testing"

	"footfall/etl/format"
)

// SetBatchSize lets a small file take many batches.
func SetBatchSize(size int) { batchSize = size }

// PanicOn makes the parser panic on the records that hold a word, until the test ends.
func PanicOn(t *testing.T, word string) {
	parse := parseRecord
	t.Cleanup(func() { parseRecord = parse })
	parseRecord = func(p *format.Parser, record string) ([]format.Event, error) {
		if strings.Contains(record, word) {
			panic("index out of range")
		}
		return parse(p, record)
	}
}
