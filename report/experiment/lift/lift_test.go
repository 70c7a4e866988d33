package lift

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (m *Moments) observe(before, outcome float64) {
	m.Join(before)
	if m.Move(before, 0, outcome); outcome != 0 {
		m.Converted++
	}
}

func converting(converted, units float64) Moments {
	return Moments{Units: units, Converted: converted, Y: converted, YY: converted, YYYY: converted}
}

func (m Method) pair(control, variant Moments) Comparison {
	return m.Compare([][]Moments{{control, variant}})[0][1]
}

func TestFixedIsWelchsTest(t *testing.T) {
	c := Method{}.pair(converting(20, 100), converting(33, 99))
	assert.InDelta(t, 0.03366, c.P, 5e-6)
	assert.InDelta(t, 2.0/3, c.Lift, 1e-12)
	// The logarithm's variance is (1-p)/p/(n-1) of each, and t with 105 degrees of freedom is 1.9828.
	reach := 1.9828 * math.Sqrt(4.0/99+2.0/98)
	assert.InDelta(t, 5.0/3*math.Exp(-reach)-1, c.Low, 1e-4)
	assert.InDelta(t, 5.0/3*math.Exp(reach)-1, c.High, 1e-4)
	assert.Equal(t, 1, c.Direction())
	assert.Equal(t, 0, Method{Sequential: true}.pair(converting(20, 100), converting(33, 99)).Direction())
}

func TestTheSequentialPValueMatchesTheBound(t *testing.T) {
	for _, units := range []float64{100, tunedFor, 1e7} {
		assert.InDelta(t, Alpha, sequentialP(sequentialBound(units, Alpha), units), 1e-12)
	}
	assert.InDelta(t, 3.035, sequentialBound(tunedFor, Alpha), 0.001)
}

func TestHolm(t *testing.T) {
	a, b, c, d := Comparison{P: 0.01}, Comparison{P: 0.04}, Comparison{P: 0.03}, Comparison{P: 0.005}
	holm([]*Comparison{&a, &b, &c, &d})
	assert.InDeltaSlice(t, []float64{0.03, 0.06, 0.06, 0.02}, []float64{a.P, b.P, c.P, d.P}, 1e-12)
}

func TestTooLittleDataGivesNoVerdict(t *testing.T) {
	for _, method := range []Method{{}, {Sequential: true, Adjust: true}} {
		for _, pair := range [][2]Moments{
			{{}, converting(5, 10)}, {converting(1, 1), converting(0, 1)}, {converting(0, 500), converting(0, 500)},
			{converting(500, 500), converting(500, 500)}, {converting(1, 29), converting(28, 29)},
			{converting(0, 5000), converting(19, 5000)},
		} {
			c := method.pair(pair[0], pair[1])
			assert.False(t, c.Enough, pair)
			assert.Zero(t, c.Direction(), pair)
		}
		broken := method.pair(converting(200, 1000), converting(0, 1000))
		assert.Equal(t, -1, broken.Direction())
		assert.Equal(t, -1.0, broken.Lift)
		assert.True(t, math.IsNaN(broken.Low), "no variance is no certainty")
		assert.Equal(t, 1, method.pair(converting(0, 1000), converting(200, 1000)).Direction())
	}
}

func TestSplit(t *testing.T) {
	even := CheckSplit([]float64{520, 480}, []float64{1, 1})
	assert.InDelta(t, 1.6, even.ChiSquared, 1e-12)
	assert.InDelta(t, math.Erfc(math.Sqrt(0.8)), even.P, 1e-12)
	assert.False(t, even.Uneven)
	assert.True(t, CheckSplit([]float64{900, 100}, []float64{1, 1}).Uneven)
	assert.Equal(t, 1.0, CheckSplit([]float64{750, 250}, []float64{3, 1}).P)
}
