package drivers

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
)

// ExactP is Fisher's test in exact fractions: twice the smaller tail.
func ExactP(with, withAll, without, withoutAll int64) float64 {
	choose := func(n, k int64) *big.Int { return new(big.Int).Binomial(n, k) }
	lower, upper, successes := new(big.Int), new(big.Int), with+without
	for k := max(successes-withoutAll, 0); k <= min(withAll, successes); k++ {
		ways := new(big.Int).Mul(choose(withAll, k), choose(withoutAll, successes-k))
		if k <= with {
			lower.Add(lower, ways)
		}
		if k >= with {
			upper.Add(upper, ways)
		}
	}
	tail := lower
	if with*withoutAll >= without*withAll {
		tail = upper
	}
	p, _ := new(big.Rat).SetFrac(tail, choose(withAll+withoutAll, successes)).Float64()
	return min(2*p, 1)
}

func TestFisherAgreesWithExactFractions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		one, other := counts{users: 1 + random.Int64N(90)}, counts{users: 1 + random.Int64N(90)}
		one.successes, other.successes = random.Int64N(one.users+1), random.Int64N(other.users+1)
		want := ExactP(one.successes, one.users, other.successes, other.users)
		require.InEpsilon(t, want, math.Exp(logFisher(one, other)), 1e-8, "%v %v", one, other)
	}
	assert.Less(t, logFisher(counts{5e6, 3e6}, counts{5e6, 1e6}), logFisher(counts{5e5, 3e5}, counts{5e5, 1e5}))
}

// simulate has 200 events, from rare to daily, of which busy users do more. Only the chance decides the outcome.
func simulate(seed uint64, users int, chance func(firstEvent int) float64) *tally {
	source, all := rand.NewPCG(seed, 20), &tally{}
	random := rand.New(source)
	for range users {
		zeal, firstEvent := 0.2+random.ExpFloat64(), 0
		for event := range 200 {
			times := int(distuv.Poisson{Lambda: zeal * 4 / math.Pow(float64(1+event), 0.8), Src: source}.Rand())
			for range times {
				all.note(uint32(event))
			}
			if event == 0 {
				firstEvent = times
			}
		}
		all.endUser(random.Float64() < chance(firstEvent))
	}
	return all
}

func TestRandomDataHasNoDriversInAtLeast95Of100Runs(t *testing.T) {
	silent := 0
	for run := range 100 {
		rate := []float64{0.05, 0.3, 0.5}[run%3]
		findings, tried := simulate(uint64(run), 1500, func(int) float64 { return rate }).search()
		require.Greater(t, tried, 300)
		if len(findings) == 0 {
			silent++
		}
	}
	t.Logf("%d of 100 runs report nothing", silent)
	assert.GreaterOrEqual(t, silent, 95)
}

func TestAPlantedDriverIsFoundWithItsThreshold(t *testing.T) {
	for run := range 10 {
		findings, _ := simulate(uint64(run), 1500, func(times int) float64 { return 0.2 + 0.4*float64(min(times/3, 1)) }).search()
		require.NotEmpty(t, findings)
		assert.Equal(t, []int{0, 3}, []int{int(findings[0].factor), findings[0].atLeast})
	}
}
