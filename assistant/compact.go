package assistant

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	mostCharacters = 500
	mostItems      = 100
	mostDigits     = 6
)

// table names its columns once, where a list of objects would in every row.
type table struct {
	Columns []string `json:"columns,omitempty"`
	Rows    [][]any  `json:"rows"`
}

// cuts say what a result leaves out, and how to get it.
type cuts []string

func (c *cuts) add(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(*c, note) {
		*c = append(*c, note)
	}
}

// compact shortens a decoded JSON value, which the result has under a name.
func (c *cuts) compact(name string, value any) any {
	switch value := value.(type) {
	case string:
		return c.text(value)
	case json.Number:
		return rounded(value)
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = c.compact(name+"."+key, value[key])
		}
	case []any:
		if len(value) > mostItems {
			c.add("%s has only the first %d of %d entries.", name, mostItems, len(value))
			value = value[:mostItems]
		}
		for i := range value {
			value[i] = c.compact(name, value[i])
		}
		return tabulated(value)
	}
	return value
}

func (c *cuts) text(value string) string {
	if runes := []rune(value); len(runes) > mostCharacters {
		c.add("Text that ends in … was cut at %d characters.", mostCharacters)
		return string(runes[:mostCharacters]) + "…"
	}
	return value
}

// rounded keeps six decimals, or six significant digits of a fraction. Stored amounts have no more.
func rounded(number json.Number) json.Number {
	if _, decimals, _ := strings.Cut(number.String(), "."); len(decimals) <= mostDigits {
		return number
	}
	if value, _ := number.Float64(); math.Abs(value) < 1 {
		return json.Number(strconv.FormatFloat(value, 'g', mostDigits, 64))
	}
	return json.Number(decimal.RequireFromString(number.String()).Round(mostDigits).String())
}

// tabulated makes a table of several objects, and leaves any other list alone.
func tabulated(list []any) any {
	keys := object{}
	for _, item := range list {
		members, isObject := item.(object)
		if !isObject {
			return list
		}
		maps.Copy(keys, members)
	}
	if len(list) < 3 {
		return list
	}
	t := table{Columns: slices.Sorted(maps.Keys(keys)), Rows: make([][]any, len(list))}
	for i, item := range list {
		for _, key := range t.Columns {
			t.Rows[i] = append(t.Rows[i], item.(object)[key])
		}
	}
	return t
}

// fitting counts the first items that fit into some bytes. One always does, so that paging gets on.
func fitting[T any](items []T, room int) int {
	for i, item := range items {
		if room -= size(item) + 1; room < 0 {
			return max(i, 1)
		}
	}
	return len(items)
}

func size(value any) int {
	encoded, _ := encode(value) // encoding the whole result reports the error
	return len(encoded)
}

// encode leaves & and < as they are, so that a link can be copied.
func encode(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

// decode keeps the digits of numbers.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}
