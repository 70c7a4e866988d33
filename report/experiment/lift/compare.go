package lift

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the chance of a false verdict, and of an interval that misses.
const Alpha = 0.05

// Below these, a mean is too far from normal for a verdict. The conversions are those that the smaller variant can
// expect at the rate of both, so that a variant which stops all of them still gets one.
const (
	FewestUnits       = 30
	FewestConversions = 10
)

// Method says how variants are compared.
type Method struct {
	// Sequential stays valid however often one looks. Adjust takes out what X predicts of Y.
	Sequential, Adjust bool
}

// Comparison sets a variant against the control, on one goal.
type Comparison struct {
	Lift, Low, High float64
	// P is corrected for the other comparisons.
	P float64
	// Enough says that there are enough units and conversions for a verdict.
	Enough bool

	// noise is the standard error of the difference.
	units, baseline, difference, noise float64
}

// Direction is 1 or -1 where the variant is shown to be higher or lower, and else 0. The test and the interval must
// agree, so that no verdict stands beside an interval that includes zero.
func (c Comparison) Direction() int {
	if !c.Enough || c.P >= Alpha || c.Low <= 0 && c.High >= 0 {
		return 0
	}
	return cmp.Compare(c.difference, 0)
}

// Compare sets each goal's variants against its first, the control, whose own comparison has no figures.
func (m Method) Compare(goals [][]Moments) [][]Comparison {
	all := make([][]Comparison, len(goals))
	var tested []*Comparison
	for g, variants := range goals {
		all[g] = make([]Comparison, len(variants))
		for v, variant := range variants {
			c := &all[g][v]
			c.Lift, c.Low, c.High, c.P = math.NaN(), math.NaN(), math.NaN(), math.NaN()
			if v > 0 && min(variants[0].Units, variant.Units) > 0 {
				m.compare(c, variants[0], variant)
			}
			if !math.IsNaN(c.P) {
				tested = append(tested, c)
			}
		}
	}
	holm(tested)
	return all
}

func (m Method) compare(c *Comparison, control, variant Moments) {
	both, theta := control.Plus(variant), 0.0
	if m.Adjust {
		theta = slope(control, variant)
	}
	adjusted := func(arm Moments) float64 { return arm.Mean() - theta*(arm.X/arm.Units-both.X/both.Units) }
	c.units, c.baseline, c.difference = both.Units, adjusted(control), adjusted(variant)-adjusted(control)
	if c.baseline > 0 {
		c.Lift = c.difference / c.baseline
	}
	smaller := min(control.Units, variant.Units)
	if smaller < 2 {
		return
	}
	critical := m.test(c, control, variant, theta)
	c.Enough = !math.IsNaN(c.P) && smaller >= FewestUnits && smaller*both.Converted >= FewestConversions*both.Units

	// The delta method. Both adjusted means hold the mean of X over all units, which has an error of its own.
	ratio := 1 + c.Lift
	share := func(arm Moments, weight float64) float64 {
		return arm.varianceOfMean(weight, -theta*(weight+c.Lift*arm.Units/both.Units))
	}
	switch spread := math.Sqrt(share(variant, 1)+share(control, -ratio)) / c.baseline; {
	case math.IsNaN(ratio) || spread == 0:
	case ratio > spread: // a ratio is skewed, and its logarithm far less so
		c.Low, c.High = ratio*math.Exp(-critical*spread/ratio)-1, ratio*math.Exp(critical*spread/ratio)-1
	default:
		c.Low, c.High = c.Lift-critical*spread, c.Lift+critical*spread
	}
}

// test sets the p-value, and returns how many standard errors an interval reaches to each side.
func (m Method) test(c *Comparison, control, variant Moments, theta float64) (critical float64) {
	first, second := control.varianceOfMean(1, -theta), variant.varianceOfMean(1, -theta)
	if m.Sequential {
		// A small variant that happens to lack large values underrates its variance. That of both together does not.
		pooled := control.Plus(variant).varianceOfMean(1, -theta) * c.units * (1/control.Units + 1/variant.Units)
		if c.noise = math.Sqrt(max(first+second, pooled)); c.noise > 0 {
			c.P = sequentialP(c.difference/c.noise, c.units)
		}
		return sequentialBound(c.units, Alpha)
	}
	if c.noise = math.Sqrt(first + second); c.noise == 0 {
		return math.NaN()
	}
	student := func(ofFirst, ofSecond float64) distuv.StudentsT { // by Welch and Satterthwaite
		freedom := (first + second) * (first + second) / (first*first/ofFirst + second*second/ofSecond)
		return distuv.StudentsT{Sigma: 1, Nu: freedom}
	}
	c.P = 2 * student(control.Units-1, variant.Units-1).Survival(math.Abs(c.difference/c.noise))
	return student(control.tailFreedom(), variant.tailFreedom()).Quantile(1 - Alpha/2)
}

// holm corrects p-values for their number.
func holm(tested []*Comparison) {
	slices.SortFunc(tested, func(a, b *Comparison) int { return cmp.Compare(a.P, b.P) })
	least := 0.0
	for rank, c := range tested {
		least = max(least, min(c.P*float64(len(tested)-rank), 1))
		c.P = least
	}
}

// power is the chance of a verdict that Growth plans for.
const power = 0.8

// Growth is how many times as many units it takes to detect a lift, such as 0.05, in one of some comparisons.
func (m Method) Growth(c Comparison, effect float64, comparisons int) float64 {
	if math.IsNaN(c.P) || math.IsNaN(c.Lift) {
		return math.NaN()
	}
	alpha, growth := Alpha/float64(comparisons), 1.0
	critical := distuv.UnitNormal.Quantile(1 - alpha/2)
	for range 50 { // the sequential bound depends on the size in turn, but only weakly
		if m.Sequential {
			critical = sequentialBound(c.units*growth, alpha)
		}
		growth = math.Pow((critical+distuv.UnitNormal.Quantile(power))*c.noise/(effect*c.baseline), 2)
	}
	return growth
}
