package lift

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// unevenBelow is strict, since every look tests the split anew.
const unevenBelow = 0.001

// Split is a chi-squared test of the variants' sizes.
type Split struct {
	// Shares are those that the variants were meant to have.
	Shares     []float64 `json:"shares"`
	ChiSquared float64   `json:"chi_squared"`
	P          float64   `json:"p_value"`
	Uneven     bool      `json:"uneven"`
}

// CheckSplit tests at least two sizes, not all zero, against as many positive weights.
func CheckSplit(sizes, weights []float64) Split {
	shares := floats.ScaleTo(make([]float64, len(weights)), 1/floats.Sum(weights), weights)
	expected := floats.ScaleTo(make([]float64, len(shares)), floats.Sum(sizes), shares)
	split := Split{Shares: shares, ChiSquared: stat.ChiSquare(sizes, expected)}
	split.P = distuv.ChiSquared{K: float64(len(sizes) - 1)}.Survival(split.ChiSquared)
	split.Uneven = split.P < unevenBelow
	return split
}
