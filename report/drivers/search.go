package drivers

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"

	"footfall/query/plan"
)

const (
	// falseAlarmRate bounds the chance that a search of data without any association finds something.
	falseAlarmRate = 0.01
	// smallestSide is how many users must lie on each side of a threshold for it to be tried.
	smallestSide = 10
	// FewestUsers is the size below which no search is made.
	FewestUsers = 30
	// mostTimes is the highest threshold.
	mostTimes = 1000
)

// counts are some users, and those of them who had the outcome.
type counts struct{ users, successes int64 }

func (c *counts) add(other counts) {
	c.users, c.successes = c.users+other.users, c.successes+other.successes
}

func (c counts) minus(part counts) counts {
	return counts{c.users - part.users, c.successes - part.successes}
}

func (c counts) failures() int64 { return c.users - c.successes }

func (c counts) rate() float64 { return float64(c.successes) / float64(c.users) }

func oneUser(succeeded bool) counts {
	if succeeded {
		return counts{1, 1}
	}
	return counts{1, 0}
}

// tally counts users by how often they had each factor, which is an event or a value. Factors are numbered from 0.
type tally struct {
	all counts
	// byTimes[factor][n] are the users who had it n+1 times.
	byTimes [][]counts
	// times and seen describe the user at hand.
	times []int32
	seen  []uint32
}

// note counts a factor once more for the user at hand.
func (t *tally) note(factor uint32) {
	if plan.Grown(&t.times, int(factor)+1)[factor]++; t.times[factor] == 1 {
		t.seen = append(t.seen, factor)
	}
}

func (t *tally) endUser(succeeded bool) {
	user := oneUser(succeeded)
	for _, factor := range t.seen {
		t.add(factor, min(int(t.times[factor]), mostTimes), user)
		t.times[factor] = 0
	}
	t.seen = t.seen[:0]
	t.all.add(user)
}

func (t *tally) add(factor uint32, times int, users counts) {
	plan.Grown(&plan.Grown(&t.byTimes, int(factor)+1)[factor], times)[times-1].add(users)
}

func merged(parts []tally) (sum tally) {
	for _, part := range parts {
		sum.all.add(part.all)
		for factor, byTimes := range part.byTimes {
			for n, users := range byTimes {
				sum.add(uint32(factor), n+1, users)
			}
		}
	}
	return sum
}

// finding is a factor with the threshold that separates the outcomes best.
type finding struct {
	factor        uint32
	atLeast       int
	with, without counts
	// logP is the logarithm of the corrected p-value, which itself is often too small for a float.
	logP float64
}

// pValue is rounded, so that a download does not show hundreds of zeros.
func (f finding) pValue() float64 { return math.Round(math.Exp(f.logP)*1e9) / 1e9 }

// search tries every threshold of every factor, and keeps what survives Bonferroni's correction for them all.
func (t *tally) search() (findings []finding, tried int) {
	if t.all.users < FewestUsers || t.all.successes == 0 || t.all.failures() == 0 {
		return nil, 0
	}
	var candidates []finding
	for factor, byTimes := range t.byTimes {
		best, tests := bestThreshold(t.all, byTimes)
		if best.factor, tried = uint32(factor), tried+tests; tests > 0 {
			candidates = append(candidates, best)
		}
	}
	for _, f := range candidates {
		if f.logP += math.Log(float64(tried)); f.logP <= math.Log(falseAlarmRate) {
			findings = append(findings, f)
		}
	}
	return findings, tried
}

// bestThreshold tries the numbers of times that some user has, since any other splits the users as one of these does.
func bestThreshold(all counts, byTimes []counts) (best finding, tests int) {
	var with counts
	for n := len(byTimes); n > 0; n-- {
		with.add(byTimes[n-1])
		without := all.minus(with)
		if byTimes[n-1].users == 0 || min(with.users, without.users) < smallestSide {
			continue
		}
		tests++
		if logP := logFisher(with, without); logP <= best.logP {
			best = finding{atLeast: n, with: with, without: without, logP: logP}
		}
	}
	return best, tests
}

// logFisher is the logarithm of the p-value of Fisher's exact test, as twice the smaller tail.
func logFisher(one, other counts) float64 {
	if one.rate() < other.rate() {
		one, other = other, one
	}
	a, b, c, d := float64(one.successes), float64(one.failures()), float64(other.successes), float64(other.failures())
	observed := combin.LogGeneralizedBinomial(a+b, a) + combin.LogGeneralizedBinomial(c+d, c) -
		combin.LogGeneralizedBinomial(a+b+c+d, a+c)
	// Each more extreme table is a simple multiple of the one before.
	tail := 1.0
	for term := 1.0; term > 1e-12; a, b, c, d = a+1, b-1, c-1, d+1 {
		term *= b * c / ((a + 1) * (d + 1))
		tail += term
	}
	return min(observed+math.Log(2*tail), 0)
}
