package etl_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/input/inputtest"
)

type parquetEvent struct {
	User   string           `parquet:"user"`
	Time   time.Time        `parquet:"time,timestamp(microsecond)"`
	Event  string           `parquet:"event"`
	Amount int64            `parquet:"amount,decimal(2:12)"`
	Page   *string          `parquet:"page"`
	Cart   map[string]int32 `parquet:"cart"`
}

func TestPackedFilesLoadOnceAndCanBeUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	at := time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC)
	table := inputtest.Parquet(t, []parquetEvent{{"ann", at, "buy", 1250, nil, map[string]int32{"size": 2}}})
	const array = "[\n {\"user\": \"bob\",\n  \"time\": \"2025-03-01 11:00:00\", \"event\": \"open\"},\n {\"user\": \"x\"}\n]"
	archive := inputtest.Zip(t, map[string]string{
		"1/a.parquet": table, "1/b.json.gz": inputtest.Gzip(array), "__MACOSX/1/._a.parquet": "x",
		"c.csv": "user,time,event\ncy,2025-03-01,open\n",
	})
	s.write("export.zip", archive)
	s.write("cut.zip", archive[:len(archive)/2])
	s.write("a.parquet", table)
	s.write("b.json", array)

	_, err := s.try("cut.zip")
	require.ErrorContains(t, err, "cut.zip: the file is damaged or cut off")
	first := s.load("export.zip")
	assert.Equal(t, "ann:buy bob:open cy:open", s.events())
	assert.Equal(t, "('2025-03-01 10:00:00.000',12.5,'2')",
		s.ask("SELECT (time, value, props['cart.size']) FROM events WHERE event = 'buy'"))
	require.Len(t, s.rejects(), 1)
	assert.Contains(t, s.rejects()[0], "b.json.gz:2 ")

	s.load("export.zip", "a.parquet", "b.json")
	assert.Equal(t, "ann:buy bob:open cy:open", s.events())
	s.unload(first)
	assert.Empty(t, s.events())
}
