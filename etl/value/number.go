package value

import (
	"errors"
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

var spacing = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "−", "-", "–", "-")

// numeral is a number taken apart. Its whole part may hold the marks of thousands.
type numeral struct {
	whole, decimals, exponent string
	negative                  bool
}

// Parse reads a number such as -12.5, 1.234,50 €, $1,200 or (3.00).
func (p *Numbers) Parse(text string) (decimal.Decimal, error) {
	n, err := p.read(text)
	if err != nil {
		return decimal.Zero, err
	}
	return n.exact(), nil
}

// Scaled is Parse in units of 10^-scale, rounded. The result has at most 18 digits.
func (p *Numbers) Scaled(text string, scale int) (scaled int64, err error) {
	n, err := p.read(text)
	if err != nil {
		return 0, err
	}
	if n.exponent == "" && len(n.whole)+scale < 18 {
		return n.scaled(scale), nil
	}
	number := n.exact().Shift(int32(scale)).Round(0)
	if number.Abs().Cmp(decimal.New(1, 18)) >= 0 {
		return 0, ErrTooLarge
	}
	return number.IntPart(), nil
}

// Plain writes a number that has a comma, or with the mark Comma points for thousands, as programs do. Any other text
// stays as it is, and so does what may be a list, such as 101,205 beside decimal points.
func Plain(text string, mark DecimalMark) string {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || digits[0]-'0' > 9 || !strings.Contains(digits, ",") && (mark != Comma || !strings.Contains(digits, ".")) {
		return text
	}
	decimals, thousands := byte('.'), ","
	if mark == Comma {
		decimals, thousands = ',', "."
	}
	n, ok := split(digits, decimals, thousands[0])
	isWhole := mark == Comma && digits == n.whole && strings.Count(digits, ".") < 3 // three points make an address
	if !ok || n.exponent != "" || n.decimals == "" && !isWhole {
		return text
	}
	plain := text[:len(text)-len(digits)] + strings.ReplaceAll(strings.ReplaceAll(n.whole, thousands, ""), " ", "")
	return strings.TrimSuffix(plain+"."+n.decimals, ".")
}

func (p *Numbers) read(text string) (numeral, error) {
	if len(text) > maxNumberLength {
		return numeral{}, ErrNumber
	}
	n, err := p.readMarks(bare(text))
	if err != nil {
		return p.readMarks(bare(spacing.Replace(width.Fold.String(text))))
	}
	return n, nil
}

func (p *Numbers) readMarks(text string, negative bool) (numeral, error) {
	n, asPoint := split(text, '.', ',')
	if n.negative = negative; asPoint && len(n.whole) == len(text) && len(text) <= 3 {
		return n, nil
	}
	other, asComma := split(text, ',', '.')
	switch other.negative = negative; {
	case !asPoint && !asComma:
		return n, ErrNumber
	case !asPoint:
		p.Seen = Comma
		return other, nil
	case !asComma:
		p.Seen = Point
	case n.whole != other.whole:
		if p.Doubted = true; p.Mark == Comma {
			return other, nil
		} else if p.Mark == "" && other.decimals != "" {
			return n, ErrDecimalMark
		}
	}
	return n, nil
}

// split reads digits with the given marks. Beside a decimal point, groups may have two digits, as in India.
func split(text string, mark, thousands byte) (n numeral, ok bool) {
	s := scanner{text}
	if first := s.digits(); first != "" && len(first) <= 3 && first[0] != '0' {
		group := 3
		for s.skip(thousands) || s.skip(' ') {
			if group = len(s.digits()); group != 3 && (group != 2 || mark != '.') {
				return n, false
			}
		}
		if group != 3 {
			return n, false
		}
	}
	if n.whole = text[:len(text)-len(s.rest)]; s.skip(mark) {
		n.decimals = s.digits()
	}
	if n.exponent = s.rest; s.skip('e') || s.skip('E') {
		_ = s.skip('-') || s.skip('+')
		if size := len(s.digits()); size == 0 || size > 2 {
			return n, false
		}
	}
	return n, s.rest == "" && len(n.whole)+len(n.decimals) > 0
}

// bare takes away a number's sign and currency.
func bare(text string) (digits string, negative bool) {
	if text == "" || text[0]-'0' <= 9 && text[len(text)-1]-'0' <= 9 {
		return text, false
	}
	isCapital := func(r rune) bool { return r >= 'A' && r <= 'Z' }
	if rest := strings.TrimLeftFunc(text, isCapital); len(text)-len(rest) == 3 || len(text)-len(rest) < 3 && strings.HasPrefix(rest, "$") {
		text = rest
	}
	if rest := strings.TrimRightFunc(text, isCapital); len(text)-len(rest) == 3 {
		text = rest
	}
	if dash := strings.IndexByte(text, '-'); dash > 1 && (text[dash-1] == ',' || text[dash-1] == '.') { // 5,- has no cents
		text = text[:dash] + strings.TrimLeft(text[dash:], "-")
	}
	digits = strings.TrimFunc(strings.TrimSuffix(text, "元"), func(r rune) bool {
		negative = negative || r == '-' || r == '('
		return r <= '-' && strings.ContainsRune("$+-() ", r) || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r)
	})
	return digits, negative
}

func (n numeral) exact() decimal.Decimal {
	whole := strings.Join(strings.FieldsFunc(n.whole, func(r rune) bool { return r < '0' }), "")
	number := decimal.RequireFromString("0" + whole + "." + n.decimals + n.exponent)
	if n.negative {
		return number.Neg()
	}
	return number
}

// scaled needs no memory, unlike exact.
func (n numeral) scaled(scale int) (scaled int64) {
	for i := range len(n.whole) {
		if digit := n.whole[i] - '0'; digit <= 9 {
			scaled = scaled*10 + int64(digit)
		}
	}
	for i := range scale {
		if scaled *= 10; i < len(n.decimals) {
			scaled += int64(n.decimals[i] - '0')
		}
	}
	if len(n.decimals) > scale && n.decimals[scale] >= '5' {
		scaled++
	}
	if n.negative {
		return -scaled
	}
	return scaled
}
