package input_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/input/inputtest"
)

func TestParquetValuesKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	const march = 1740823200 // 2025-03-01T10:00:00Z
	for want, column := range map[string]struct {
		node  parquet.Node
		value any
	}{
		`"2025-03-01T10:00:00.001Z"`:   {parquet.Timestamp(parquet.Millisecond), int64(march*1e3 + 1)},
		`"1969-12-31T23:59:59.999Z"`:   {parquet.Timestamp(parquet.Nanosecond), int64(-1e6)},
		`"2025-03-01T10:00:00.000001"`: {parquet.TimestampAdjusted(parquet.Microsecond, false), int64(march*1e6 + 1)},
		`"2025-03-01T00:00:01Z"`:       {parquet.Leaf(parquet.Int96Type), deprecated.Int96{1e9, 0, 2460736}},
		`"2025-03-01"`:                 {parquet.Date(), int32(20148)},
		`"01:00:00.5"`:                 {parquet.Time(parquet.Millisecond), int32(3600500)},
		`-12.5`:                        {parquet.Decimal(2, 9, parquet.Int32Type), int32(-1250)},
		`12345678901.000001`:           {parquet.Decimal(6, 18, parquet.Int64Type), int64(12345678901000001)},
		`-0.002`:                       {parquet.Decimal(3, 4, parquet.FixedLenByteArrayType(2)), [2]byte{255, 254}},
		`18446744073709551615`:         {parquet.Uint(64), int64(-1)},
		`4294967295`:                   {parquet.Uint(32), int32(-1)},
		`0.1`:                          {parquet.Leaf(parquet.FloatType), float32(0.1)},
		`1740823200000`:                {parquet.Leaf(parquet.DoubleType), float64(march * 1e3)},
		`null`:                         {parquet.Leaf(parquet.DoubleType), math.NaN()},
		`"é\"\u000a"`:                  {parquet.String(), "é\"\n"},
		`"ann"`:                        {parquet.Leaf(parquet.ByteArrayType), []byte("ann")},
		`"00ff"`:                       {parquet.Leaf(parquet.ByteArrayType), []byte{0, 255}},
		`{"b":[1]}`:                    {parquet.JSON(), "{\n\"b\": [1]}"},

		`"61000000-0000-0000-0000-000000000000"`: {parquet.UUID(), [16]byte{'a'}},
	} {
		var file strings.Builder
		writer := parquet.NewWriter(&file, parquet.NewSchema("", parquet.Group{"a": column.node}))
		_, err := writer.WriteRows([]parquet.Row{{parquet.ValueOf(column.value).Level(0, 0, 0)}})
		require.NoError(t, err)
		require.NoError(t, writer.Close())
		assert.Equal(t, `{"a":`+want+"}\n", mustRead(t, file.String()))
	}
}

type (
	nestedValue struct {
		Text  *string `parquet:"text" json:"text,omitempty"`
		Whole *int64  `parquet:"whole" json:"whole,omitempty"`
	}
	nestedItem struct {
		Value *nestedValue `parquet:"value" json:"value,omitempty"`
		Tags  []int64      `parquet:"tags,list" json:"tags"`
	}
	nestedRow struct {
		Listed   []nestedItem     `parquet:"listed,list" json:"listed"`
		Repeated []nestedItem     `parquet:"repeated" json:"repeated"`
		Grid     [][]int64        `parquet:"grid,list" json:"grid"`
		Counts   map[int64]string `parquet:"counts" json:"counts"`
		Single   *nestedValue     `parquet:"single" json:"single"`
	}
)

func some[T any](random *rand.Rand, one func() T) []T {
	list := []T{}
	for range random.IntN(3) {
		list = append(list, one())
	}
	return list
}

func maybe[T any](random *rand.Rand, value T) *T { return []*T{nil, &value}[random.IntN(2)] }

func nestedRows(count int) (rows []nestedRow) {
	random := rand.New(rand.NewPCG(3, 4))
	numbers := func() []int64 { return some(random, random.Int64) }
	value := func() *nestedValue { return maybe(random, nestedValue{maybe(random, "{"), maybe(random, int64(0))}) }
	item := func() nestedItem { return nestedItem{value(), numbers()} }
	for range count {
		row := nestedRow{some(random, item), some(random, item), some(random, numbers), map[int64]string{}, value()}
		for key := range len(numbers()) {
			row.Counts[int64(key)] = "x"
		}
		rows = append(rows, row)
	}
	return rows
}

func TestNestedParquetReadsAsTheSameJSON(t *testing.T) {
	t.Parallel()
	rows := nestedRows(500)
	file := inputtest.Parquet(t, rows, parquet.MaxRowsPerRowGroup(130), parquet.PageBufferSize(256),
		parquet.Compression(&parquet.Snappy))
	lines := strings.Split(strings.TrimSuffix(mustRead(t, file), "\n"), "\n")
	require.Len(t, lines, len(rows))
	for i, row := range rows {
		want, _ := json.Marshal(row)
		require.JSONEq(t, string(want), lines[i])
	}
}

func TestParquetWithADamagedPageIsRefused(t *testing.T) {
	t.Parallel()
	file := []byte(inputtest.Parquet(t, nestedRows(50)))
	copy(file[len(file)/4:], strings.Repeat("\xff", 300))
	_, err := read(t, string(file))
	assert.ErrorContains(t, err, "damaged or cut off")
}
