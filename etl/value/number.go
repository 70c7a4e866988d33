package value

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"
)

// DecimalMark is the sign before a number's decimals. It is empty while unknown.
type DecimalMark string

const maxNumberLength = 100

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// The ways in which a number can be unreadable.
var (
	ErrNumber      = errors.New("the number is unreadable")
	ErrTooLarge    = errors.New("the number is too large")
	ErrDecimalMark = errors.New("the number's mark could be for decimals or thousands: name the decimal mark with --decimal point or --decimal comma")
)

// Numbers reads the numbers of one file. It is not safe for concurrent use.
type Numbers struct {
	// Mark decides what 1,234 and 1.234 mean. Without it the first is ErrDecimalMark and the second has decimals.
	Mark DecimalMark
	// Seen is the mark of the latest number that could be read in one way only.
	Seen DecimalMark
	// Doubted is set once a number could be read in both ways.
	Doubted bool
}

var (
	pointNumber = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([, ]\d{2,3})*[, ]\d{3})(\.\d*)?([eE][-+]?\d\d?)?$`)
	commaNumber = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([. ]\d{3})+)(,\d*)?([eE][-+]?\d\d?)?$`)
	currency    = regexp.MustCompile(`^([A-Z]{3}|[A-Z]{1,2}\$) ?| ?([A-Z]{3}|元)$`)
	spacing     = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "−", "-")
	fromPoint   = strings.NewReplacer(",", "", " ", "")
	fromComma   = strings.NewReplacer(".", "", " ", "", ",", ".")
)

// Parse reads a number such as -12.5, 1.234,50 €, $1,200 or (3.00).
func (p *Numbers) Parse(text string) (decimal.Decimal, error) {
	text, negative := bare(text)
	asPoint, asComma := pointNumber.MatchString(text), commaNumber.MatchString(text)
	switch {
	case asPoint && asComma && strings.ContainsAny(text, ".,"):
		p.Doubted = true
		if p.Mark == "" && strings.Contains(text, ",") {
			return decimal.Zero, ErrDecimalMark
		}
		asPoint = p.Mark != Comma
	case asPoint && !asComma:
		p.Seen = Point
	case asComma && !asPoint:
		p.Seen = Comma
	}
	switch {
	case asPoint:
		text = fromPoint.Replace(text)
	case asComma:
		text = fromComma.Replace(text)
	default:
		return decimal.Zero, ErrNumber
	}
	number, err := decimal.NewFromString(text)
	if err != nil {
		return decimal.Zero, ErrNumber
	}
	if negative {
		number = number.Neg()
	}
	return number, nil
}

// bare takes away a number's sign and currency.
func bare(text string) (digits string, negative bool) {
	if len(text) > maxNumberLength {
		return "", false
	}
	digits = strings.TrimFunc(currency.ReplaceAllString(spacing.Replace(width.Fold.String(text)), ""), func(r rune) bool {
		negative = negative || r == '-' || r == '('
		return strings.ContainsRune("+-() ", r) || unicode.Is(unicode.Sc, r)
	})
	return digits, negative
}

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// Scaled is Parse in units of 10^-scale, rounded, for a scale up to 9. The result has at most 18 digits.
func (p *Numbers) Scaled(text string, scale int) (int64, error) {
	if scaled, ok := p.plain(text, scale); ok {
		return scaled, nil
	}
	number, err := p.Parse(text)
	if number = number.Shift(int32(scale)).Round(0); number.Abs().Cmp(decimal.New(1, 18)) >= 0 {
		return 0, ErrTooLarge
	}
	return number.IntPart(), err
}

// plain reads the usual short number without allocating.
func (p *Numbers) plain(text string, scale int) (scaled int64, ok bool) {
	if len(text) > maxNumberLength {
		return 0, false
	}
	s := scanner{text}
	negative := s.skip('-')
	whole, digits := s.number()
	mark := Point
	if !s.skip('.') && s.skip(',') {
		mark = Comma
	}
	decimals := len(s.rest)
	nanos := s.decimals()
	if s.rest != "" || digits == 0 || digits+scale > 17 || scale > 8 {
		return 0, false
	}
	if doubtful := decimals == 3 && digits <= 3 && whole > 0; doubtful && mark != cmp.Or(p.Mark, Point) {
		return 0, false
	} else if doubtful {
		p.Doubted = true
	} else if decimals > 0 {
		p.Seen = mark
	}
	unit := powersOfTen[9-scale]
	if scaled = whole*powersOfTen[scale] + (nanos+unit/2)/unit; negative {
		scaled = -scaled
	}
	return scaled, true
}
