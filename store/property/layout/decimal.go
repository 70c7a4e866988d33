package layout

import "fmt"

// NumberType is the ClickHouse type of a number column.
const NumberType = "Nullable(Decimal(18, 6))"

const maxWholeDigits, maxFractionDigits = 12, 6

// IsDecimalSQL is the condition that a number column can hold a text, as ParseDecimal decides it.
func IsDecimalSQL(text string) string {
	return fmt.Sprintf("match(%s, '^-{0,1}(0|[1-9][0-9]{0,%d})([.][0-9]{1,%d}){0,1}$')",
		text, maxWholeDigits-1, maxFractionDigits)
}

// ParseDecimal reads a plain decimal that fits a number column, in millionths.
// exact says that ClickHouse's toString gives the same text back, as it does not for 1.0 or -0.
func ParseDecimal[T string | []byte](text T) (millionths int64, exact, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	whole, wholeDigits := leadingDigits(text, maxWholeDigits)
	if wholeDigits == 0 || wholeDigits > 1 && text[0] == '0' {
		return 0, false, false
	}
	millionths, exact = whole*1e6, true
	if rest := text[wholeDigits:]; len(rest) > 0 {
		fraction, digits := leadingDigits(rest[1:], maxFractionDigits)
		if rest[0] != '.' || digits == 0 || digits != len(rest)-1 {
			return 0, false, false
		}
		millionths += fraction * [...]int64{1e5, 1e4, 1e3, 100, 10, 1}[digits-1]
		exact = rest[digits] != '0'
	}
	if negative {
		return -millionths, exact && millionths != 0, true
	}
	return millionths, exact, true
}

func leadingDigits[T string | []byte](text T, limit int) (number int64, digits int) {
	for ; digits < min(len(text), limit) && text[digits]-'0' <= 9; digits++ {
		number = 10*number + int64(text[digits]-'0')
	}
	return number, digits
}
