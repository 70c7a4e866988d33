package report

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"footfall/calendar"
)

// Format writes a cell exactly, for programs: no rounding and no grouping of digits. Nil is empty.
func (c Column) Format(cell any) string {
	switch value := cell.(type) {
	case nil:
		return ""
	case string:
		return value
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Time:
		return value.Format("2006-01-02T15:04:05.999Z07:00")
	case decimal.Decimal:
		if c.Type == Money && value.Equal(value.Round(2)) {
			return value.StringFixed(2)
		}
	}
	return fmt.Sprint(cell)
}

// Float returns a numeric cell for drawing or comparing, and 0 for any other.
func Float(cell any) float64 {
	switch value := cell.(type) {
	case int64:
		return float64(value)
	case float64:
		return value
	case decimal.Decimal:
		return value.InexactFloat64()
	}
	return 0
}

// Ratio is the cell for part over whole, which is nil where the whole is zero.
func Ratio[T int64 | float64](part, whole T) any {
	if whole == 0 {
		return nil
	}
	return float64(part) / float64(whole)
}

// CompareCells orders two cells of one column, nil first.
func CompareCells(a, b any) int {
	if a == nil || b == nil {
		return cmp.Compare(OneIf(a != nil), OneIf(b != nil))
	}
	switch first := a.(type) {
	case string:
		return cmp.Compare(first, b.(string))
	case calendar.Day:
		return cmp.Compare(first, b.(calendar.Day))
	case time.Time:
		return first.Compare(b.(time.Time))
	case bool:
		return cmp.Compare(OneIf(first), OneIf(b.(bool)))
	}
	return cmp.Compare(Float(a), Float(b))
}

// CellOf turns what the driver scanned into what a column of the type holds.
func CellOf(scanned reflect.Value, kind Type, location *time.Location) any {
	for scanned.Kind() == reflect.Pointer {
		if scanned.IsNil() {
			return nil
		}
		scanned = scanned.Elem()
	}
	switch {
	case scanned.CanUint() && kind == Boolean:
		return scanned.Uint() != 0
	case scanned.CanUint() && scanned.Uint() > math.MaxInt64:
		return decimal.NewFromUint64(scanned.Uint())
	case scanned.CanUint():
		return int64(scanned.Uint())
	case scanned.CanInt():
		return scanned.Int()
	case scanned.CanFloat():
		if number := scanned.Float(); !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
		return nil
	}
	cell := scanned.Interface()
	if moment, ok := cell.(time.Time); ok && kind == Date {
		return calendar.DayOf(moment)
	} else if ok {
		return moment.In(location)
	}
	return cell
}

// OneIf counts a truth.
func OneIf(truth bool) int64 {
	if truth {
		return 1
	}
	return 0
}
