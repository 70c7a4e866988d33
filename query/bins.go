package query

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// MaxBinEdges bounds the edges of a breakdown's bins.
const MaxBinEdges = 50

// Bins are the edges, in rising order, at which a number is cut into groups. An edge belongs to the bin above it.
type Bins []decimal.Decimal

// ParseBins reads edges with commas between. A fault in the text is a Problem.
func ParseBins(text string) (bins Bins, err error) {
	for edge := range strings.SplitSeq(text, ",") {
		edge = strings.TrimSpace(edge)
		if !IsNumber(edge) {
			return nil, Problemf("%q is not a number", edge)
		}
		number, err := decimal.NewFromString(edge)
		if err != nil || len(bins) == MaxBinEdges || len(bins) > 0 && !number.GreaterThan(bins[len(bins)-1]) {
			return nil, Problemf("takes up to %d numbers in rising order, such as 100,500", MaxBinEdges)
		}
		bins = append(bins, number)
	}
	return bins, nil
}

// EvenBins cuts a range into about ten bins of a round width. Whole numbers that are few enough need none.
func EvenBins(low, high float64, whole bool) (bins Bins) {
	const aim, fewWholeNumbers = 10, 20
	if !(low < high) || whole && high-low <= fewWholeNumbers {
		return nil
	}
	power := int32(math.Floor(math.Log10((high - low) / aim)))
	width := decimal.New(1, power)
	for _, digit := range []int64{2, 5, 10} {
		if width.InexactFloat64()*(aim+2) < high-low {
			width = decimal.New(digit, power)
		}
	}
	edge := decimal.NewFromFloat(low).Div(width).Floor().Mul(width)
	for edge = edge.Add(width); edge.InexactFloat64() <= high; edge = edge.Add(width) {
		bins = append(bins, edge)
	}
	return bins
}

func (b Bins) String() string {
	edges := make([]string, len(b))
	for i, edge := range b {
		edges[i] = edge.String()
	}
	return strings.Join(edges, ",")
}

// Names lists the bins, lowest first.
func (b Bins) Names() []string {
	names := []string{"<" + b[0].String()}
	for i, edge := range b[1:] {
		names = append(names, b[i].String()+"-"+edge.String())
	}
	return append(names, ">="+b[len(b)-1].String())
}

// Of returns a field whose values are the bins of a number. A value that is no number stays as it is.
func (b Bins) Of(number Field) Field {
	var c Computation
	for i, name := range b.Names() {
		bound := Comparison{Below, []string{b[min(i, len(b)-1)].String()}}
		if i == len(b) {
			bound.Relation = AtLeast
		}
		c.Cases = append(c.Cases, Case{name, Filters{{Field: number, Comparisons: []Comparison{bound}}}})
	}
	if number.IsProperty() {
		c.Fallback = Fields{number}
	}
	return c.Field(number.Name, number.Label, Bin)
}

var binName = regexp.MustCompile(`^(?:(?:>=)?(-?[\d.]+)(?:-|$)|<)(-?[\d.]+)?$`)

// BinBounds reads the name of a bin. An open end is empty.
func BinBounds(name string) (low, high string, isBin bool) {
	match := binName.FindStringSubmatch(name)
	if match == nil || match[1] == name {
		return "", "", false
	}
	return match[1], match[2], true
}

// binRank puts the empty group first, and any other text after the bins.
func binRank(name string) float64 {
	low, _, isBin := BinBounds(name)
	number, err := strconv.ParseFloat(low, 64)
	switch {
	case name == "":
		return math.Inf(-1)
	case !isBin:
		return math.Inf(1)
	case err != nil:
		return -math.MaxFloat64
	}
	return number
}
