package input

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/shopspring/decimal"
)

// scalarWriter appends a value that is not null as JSON.
type scalarWriter func(out []byte, v parquet.Value) []byte

func scalarWriterOf(t parquet.Type) scalarWriter {
	if t.LogicalType() == nil {
		return appendPlain
	}
	switch logical := t.LogicalType().Value.(type) {
	case *format.StringType, *format.EnumType:
		return func(out []byte, v parquet.Value) []byte { return appendText(out, v.ByteArray()) }
	case *format.UUIDType:
		return func(out []byte, v parquet.Value) []byte { return appendText(out, []byte(hexText(v.ByteArray()))) }
	case *format.JsonType:
		return appendJSON
	case *format.DecimalType:
		return func(out []byte, v parquet.Value) []byte {
			return append(out, decimal.NewFromBigInt(unscaled(v), -min(logical.Scale, 100)).String()...)
		}
	case *format.DateType:
		return timeWriter(time.DateOnly, 24*time.Hour)
	case *format.TimeType:
		return timeWriter("15:04:05.999999999", logical.Unit.Value.Duration())
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return timeWriter(time.RFC3339Nano, logical.Unit.Value.Duration())
		}
		return timeWriter("2006-01-02T15:04:05.999999999", logical.Unit.Value.Duration())
	case *format.IntType:
		if !logical.IsSigned {
			mask := uint64(math.MaxUint64) >> (64 - logical.BitWidth)
			return func(out []byte, v parquet.Value) []byte { return strconv.AppendUint(out, v.Uint64()&mask, 10) }
		}
	}
	return appendPlain
}

// julianEpoch is the number of 1970-01-01 among the days of Spark's and Hive's INT96 timestamps.
const julianEpoch = 2440588

func appendPlain(out []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(out, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(out, whole(v), 10)
	case parquet.Int96:
		words := v.Int96()
		moment := time.Unix((int64(words[2])-julianEpoch)*86400, int64(words[1])<<32|int64(words[0]))
		return appendTime(out, moment, time.RFC3339Nano)
	case parquet.Float:
		return appendFloat(out, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(out, v.Double(), 64)
	}
	return appendText(out, []byte(BinaryText(string(v.ByteArray()))))
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// unscaled reads a decimal's digits, which as bytes are in two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(whole(v))
	}
	digits := v.ByteArray()
	number := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return number
}

// appendFloat takes NaN for null, as pandas does.
func appendFloat(out []byte, number float64, bits int) []byte {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return append(out, "null"...)
	}
	return strconv.AppendFloat(out, number, 'f', -1, bits)
}

func timeWriter(layout string, unit time.Duration) scalarWriter {
	seconds, perSecond := int64(max(unit/time.Second, 1)), int64(max(time.Second/unit, 1))
	return func(out []byte, v parquet.Value) []byte {
		count := whole(v)
		return appendTime(out, time.Unix(count/perSecond*seconds, count%perSecond*int64(unit)), layout)
	}
}

func appendTime(out []byte, moment time.Time, layout string) []byte {
	return append(moment.UTC().AppendFormat(append(out, '"'), layout), '"')
}

func appendJSON(out []byte, v parquet.Value) []byte {
	buffer := bytes.NewBuffer(out)
	if json.Compact(buffer, v.ByteArray()) != nil {
		return appendText(out, v.ByteArray())
	}
	return buffer.Bytes()
}

// appendText keeps bytes that are not UTF-8, which package json would replace unnoticed.
func appendText(out, text []byte) []byte {
	out = append(out, '"')
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

// BinaryText writes bytes that are no text as applications do: sixteen as a UUID, and any others in hexadecimal.
func BinaryText(cell string) string {
	// Sixteen bytes with a line end are more likely a UUID than a text.
	isControl := func(r rune) bool {
		return unicode.IsControl(r) && (len(cell) == 16 || !strings.ContainsRune("\t\n\r", r))
	}
	if utf8.ValidString(cell) && !strings.ContainsFunc(strings.TrimRight(cell, "\x00"), isControl) {
		return cell
	}
	return hexText([]byte(cell))
}

func hexText(b []byte) string {
	if len(b) == 16 {
		return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	}
	return hex.EncodeToString(b)
}
