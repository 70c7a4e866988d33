package cause

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (t *Tally) addUser(size, hits float64) {
	*t = t.Plus(1, Tally{size, hits, Spread{1, size * size, size * hits, hits * hits}})
}

// skewedCells draws 60 users for each of 24 cells and both periods, whose amounts differ a thousandfold.
func skewedCells(random *rand.Rand, isRate bool) Question {
	q := Question{IsRate: isRate, IsVersion: []bool{false, false}}
	for n := range 24 {
		cell := Cell{Values: []string{fmt.Sprint(n % 4), fmt.Sprint(n / 4)}}
		for range 60 {
			for _, period := range []*Tally{&cell.Before, &cell.Now} {
				size := math.Exp(1.5 * random.NormFloat64())
				period.addUser(size, size*random.ExpFloat64())
			}
		}
		q.Cells = append(q.Cells, cell)
	}
	return q
}

func TestSkewedAmountsSeldomPassForACause(t *testing.T) {
	random, named := rand.New(rand.NewPCG(1, 2)), 0
	for round := range 200 {
		named += len(Explain(skewedCells(random, round%2 == 0)))
	}
	assert.LessOrEqual(t, named, 2)
}

func TestOneBusyUserNeitherIsACauseNorHidesOne(t *testing.T) {
	q := skewedCells(rand.New(rand.NewPCG(1, 3)), false)
	q.Cells[0].Now.addUser(1000, 0)
	for i, cell := range q.Cells {
		if cell.Values[0] == "3" {
			q.Cells[i].Now = Tally{}
		}
	}
	findings := Explain(q)
	require.Len(t, findings, 1)
	assert.Equal(t, []Term{{0, "3"}}, findings[0].Terms)
}
