package lookupfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"footfall/etl/value"
)

// Package value reads more than these, such as SKU123 and 1.2.10, which in a column of unknown meaning must stay text.
var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	numberLike  = regexp.MustCompile(`^[-−(]?(\p{Sc}\pZ?-?)?\d[\d.,'’\pZ]*[\p{Sc}%]?[-)]?$`)
	isoTime     = regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+)?(Z|[-+][\d:]+)?)?$`)
	dateLike    = regexp.MustCompile(`(?i)^(\d\d?/\d\d?/\d\d|\d\d?[-.]\d\d?[-.]\d{4}|\d{4}[-/.年]\d\d?[-/.月]\d|` +
		`([a-z]+, )?(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ .,-]+\d)`)
)

// column learns whether its cells are numbers such as $1,200 or 35%, or dates such as 31/12/2025, and rewrites those.
type column struct {
	name                   string
	filled, numeric, dated int
	// irregular says that its cells mix currencies or decimal marks, or are lists such as 1,2,3.
	irregular bool
	currency  string
	numbers   value.Numbers
	times     value.Times
	// The doubts are about the first cell that can be read in two ways.
	markDoubt, orderDoubt error
}

func (c *column) see(line int, cell string) {
	c.filled++
	switch {
	case isDigits(cell):
		c.numeric++
	case isoTime.MatchString(cell):
		c.dated++
	case dateLike.MatchString(cell):
		c.seeDate(line, cell)
	case numberLike.MatchString(cell):
		c.seeNumber(line, cell)
	}
}

func isDigits(cell string) bool { return strings.Trim(cell, "0123456789") == "" }

func (c *column) seeDate(line int, cell string) {
	_, err := c.times.Parse(cell)
	if errors.Is(err, value.ErrDateOrder) && c.orderDoubt == nil {
		c.orderDoubt = c.fault(line, cell, err)
	}
	if !errors.Is(err, value.ErrTime) {
		c.dated++
	}
}

func (c *column) seeNumber(line int, cell string) {
	mark := c.numbers.Seen
	_, err := c.parseNumber(cell)
	if errors.Is(err, value.ErrDecimalMark) && c.markDoubt == nil {
		c.markDoubt = c.fault(line, cell, err)
	}
	currency := strings.TrimFunc(cell, func(r rune) bool { return r != '%' && !unicode.Is(unicode.Sc, r) })
	c.numeric, c.currency = c.numeric+1, cmp.Or(c.currency, currency)
	c.irregular = c.irregular || errors.Is(err, value.ErrNumber) || mark != "" && mark != c.numbers.Seen ||
		currency != "" && currency != c.currency
}

// parseNumber reads 35% as 0.35, which is what the same cell holds in a workbook.
func (c *column) parseNumber(cell string) (decimal.Decimal, error) {
	number, err := c.numbers.Parse(strings.Replace(cell, "%", "", 1))
	if strings.Contains(cell, "%") {
		number = number.Shift(-2)
	}
	return number, err
}

func (c *column) fault(line int, cell string, err error) error {
	return fmt.Errorf("line %d, %q under %s: %w", line, cell, c.name, err)
}

func (c *column) holdsNumbers() bool { return 2*c.numeric > c.filled && !c.irregular }

func (c *column) holdsDates() bool { return 2*c.dated > c.filled }

// settle gives each column the decimal mark and the date order that it shows, or else that another column does.
func settle(columns []*column, given value.DecimalMark) error {
	var mark value.DecimalMark
	var order value.DateOrder
	for _, c := range columns {
		if c.holdsNumbers() {
			mark = cmp.Or(mark, c.numbers.Seen)
		} else if c.holdsDates() {
			order = cmp.Or(order, c.times.Seen)
		}
	}
	for _, c := range columns {
		c.numbers.Mark, c.times.Order = cmp.Or(given, c.numbers.Seen, mark), cmp.Or(c.times.Order, c.times.Seen, order)
		if c.holdsNumbers() && c.numbers.Mark == "" && c.markDoubt != nil {
			return c.markDoubt
		} else if c.holdsDates() && c.times.Order == "" && c.orderDoubt != nil {
			return c.orderDoubt
		}
	}
	return nil
}

// plain leaves a cell as it is unless it is a number or a date in another spelling than the engine's.
func (c *column) plain(cell string) string {
	switch {
	case isDigits(cell):
	case c.holdsNumbers() && (c.numbers.Mark == value.Comma || !plainNumber.MatchString(cell)):
		if number, err := c.parseNumber(cell); err == nil && numberLike.MatchString(cell) {
			return number.String()
		}
	case c.holdsDates() && !isoTime.MatchString(cell) && dateLike.MatchString(cell):
		if at, err := c.times.Parse(cell); err == nil {
			if at = at.In(c.times.Location); at.Format(time.TimeOnly) == "00:00:00" {
				return at.Format(time.DateOnly)
			}
			return at.Format(time.RFC3339Nano)
		}
	}
	return cell
}
