package lift

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"
)

const experiments, days = 2000, 30

var usual = Method{Sequential: true, Adjust: true}

// world draws a unit's past and its outcome, whose mean a lift raises.
type world func(random *rand.Rand, lift float64) (before, outcome float64)

func happens(random *rand.Rand, chance float64) float64 {
	if random.Float64() < chance {
		return 1
	}
	return 0
}

// conversion has keen and other users, so that the past says something.
func conversion(random *rand.Rand, lift float64) (before, outcome float64) {
	chance := 0.05 + 0.4*happens(random, 0.2)
	return happens(random, chance), happens(random, chance*(1+lift))
}

// revenue is zero for most, and log-normal for the others.
func revenue(random *rand.Rand, lift float64) (before, outcome float64) {
	before, outcome = conversion(random, lift)
	if before+outcome == 0 {
		return 0, 0
	}
	wealth := random.NormFloat64()
	return before * math.Exp(wealth+1.1*random.NormFloat64()), outcome * math.Exp(wealth+1.1*random.NormFloat64())
}

// trial is an experiment in which each variant takes the same number of units each day.
type trial struct {
	random *rand.Rand
	worlds []world
	daily  []int
	lift   float64
}

// run calls look after each day.
func (t trial) run(look func(goals [][]Moments)) (goals [][]Moments) {
	for range t.worlds {
		goals = append(goals, make([]Moments, len(t.daily)))
	}
	for range days {
		for g, draw := range t.worlds {
			for v, units := range t.daily {
				for range units {
					goals[g][v].observe(draw(t.random, t.lift*float64(min(v, 1))))
				}
			}
		}
		look(goals)
	}
	return goals
}

func declares(method Method, goals [][]Moments) bool {
	return slices.ContainsFunc(slices.Concat(method.Compare(goals)...), func(c Comparison) bool { return c.Direction() != 0 })
}

// shareOf repeats an experiment.
func shareOf(count int, succeeds func() bool) float64 {
	successes := 0
	for range count {
		if succeeds() {
			successes++
		}
	}
	return float64(successes) / float64(count)
}

func (t trial) everDeclares(method Method) (declared bool) {
	t.run(func(goals [][]Moments) { declared = declared || declares(method, goals) })
	return declared
}

func TestLookingEveryDayRarelyFindsAWinnerWhereThereIsNone(t *testing.T) {
	for name, c := range map[string]trial{
		"conversion":                  {worlds: []world{conversion}, daily: []int{80, 80}},
		"skewed revenue":              {worlds: []world{revenue}, daily: []int{80, 80}},
		"skewed revenue, split 90:10": {worlds: []world{revenue}, daily: []int{180, 20}},
		"two goals, three variants":   {worlds: []world{conversion, revenue}, daily: []int{25, 25, 25}},
	} {
		c.random = rand.New(rand.NewPCG(1, 1))
		share := shareOf(experiments, func() bool { return c.everDeclares(usual) })
		t.Logf("%s: %.2f%%", name, 100*share)
		assert.LessOrEqual(t, share, Alpha, name)
	}
	peeking := trial{random: rand.New(rand.NewPCG(1, 2)), worlds: []world{conversion}, daily: []int{40, 40}}
	share := shareOf(experiments/4, func() bool { return peeking.everDeclares(Method{}) })
	t.Logf("the fixed test: %.2f%%", 100*share)
	assert.Greater(t, share, 3*Alpha, "the simulation must be able to catch a method")
}

// Without a window, the outcomes of units that have joined keep growing, which the theory does not cover.
func TestLookingEveryDayIsSafeWhileOutcomesGrow(t *testing.T) {
	const units = 2500
	random := rand.New(rand.NewPCG(2, 1))
	share := shareOf(experiments, func() bool {
		variants, spent := []Moments{{Units: units}, {Units: units}}, [2][units]float64{}
		for range days {
			for range 100 {
				v := random.IntN(2)
				total := &spent[v][random.IntN(units)]
				if *total == 0 {
					variants[v].Converted++
				}
				more := math.Exp(random.NormFloat64())
				variants[v].Move(0, *total, *total+more)
				*total += more
			}
			if declares(usual, [][]Moments{variants}) {
				return true
			}
		}
		return false
	})
	t.Logf("%.2f%%", 100*share)
	assert.LessOrEqual(t, share, Alpha)
}

func TestIntervalsCoverTheTrueLift(t *testing.T) {
	const truth = 0.3
	least := 1 - Alpha - 2*math.Sqrt(Alpha*(1-Alpha)/experiments)
	covers := func(c Comparison) bool { return c.Low <= truth && truth <= c.High }
	for name, draw := range map[string]world{"conversion": conversion, "skewed revenue": revenue} {
		c := trial{rand.New(rand.NewPCG(3, 1)), []world{draw}, []int{80, 80}, truth}
		covered := map[string]float64{}
		for range experiments {
			always := true
			arms := c.run(func(goals [][]Moments) {
				look := usual.Compare(goals)[0][1]
				always = always && (!look.Enough || covers(look))
			})[0]
			for method, holds := range map[string]bool{
				"fixed": covers(Method{}.pair(arms[0], arms[1])), "sequential, on every day": always,
				"fixed and adjusted": covers(Method{Adjust: true}.pair(arms[0], arms[1])),
			} {
				if holds {
					covered[method] += 1.0 / experiments
				}
			}
		}
		assert.Len(t, covered, 3)
		for method, share := range covered {
			t.Logf("%s, %s: %.2f%%", name, method, 100*share)
			assert.GreaterOrEqual(t, share, least, "%s, %s", name, method)
		}
	}
}

func TestTheAdjustmentNarrowsIntervalsAsPredictedAndWithoutBias(t *testing.T) {
	const truth = 0.02
	for _, correlation := range []float64{0, 0.5, 0.8} {
		predicted := math.Sqrt(1 - correlation*correlation)
		c := trial{rand.New(rand.NewPCG(4, 1)), []world{func(random *rand.Rand, lift float64) (float64, float64) {
			past := random.NormFloat64()
			return 10 + 3*past, 10*(1+lift) + 3*(correlation*past+predicted*random.NormFloat64())
		}}, []int{15, 15}, truth}
		var plain, adjusted, widths []float64
		for range experiments {
			arms := c.run(func([][]Moments) {})[0]
			without, with := Method{Sequential: true}.pair(arms[0], arms[1]), usual.pair(arms[0], arms[1])
			plain, adjusted = append(plain, without.Lift), append(adjusted, with.Lift)
			widths = append(widths, (with.High-with.Low)/(without.High-without.Low))
		}
		mean, spread := stat.MeanStdDev(adjusted, nil)
		t.Logf("correlation %.1f: width %.3f of %.3f predicted, lift %.4f", correlation, stat.Mean(widths, nil), predicted, mean)
		assert.InDelta(t, predicted, stat.Mean(widths, nil), 0.005)
		assert.InDelta(t, predicted, spread/stat.StdDev(plain, nil), 0.03)
		assert.InDelta(t, truth, mean, 3*stat.StdErr(spread, experiments))
	}
}

func TestThePlannedSizeDetectsTheEffectFourTimesInFive(t *testing.T) {
	const effect, rate, pilot = 0.15, 0.5, 1000
	coin := func(random *rand.Rand, lift float64) (float64, float64) { return 0, happens(random, rate*(1+lift)) }
	for _, method := range []Method{{}, usual} {
		growth := method.Growth(method.pair(converting(rate*pilot, pilot), converting(rate*pilot, pilot)), effect, 1)
		daily := int(math.Round(growth * pilot / days))
		c := trial{rand.New(rand.NewPCG(5, 1)), []world{coin}, []int{daily, daily}, effect}
		share := shareOf(experiments/2, func() bool { return declares(method, c.run(func([][]Moments) {})) })
		assert.InDelta(t, power, share, 0.05, "%+v", method)
	}
}
