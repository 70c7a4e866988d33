// Package lift holds the statistics of experiments, which docs/statistics.md explains. It reads no events.
// A figure that the data cannot give is NaN.
package lift

// Moments sum up one goal over the units of one variant. Y is a unit's outcome, and X the same from before it joined.
type Moments struct {
	// Converted counts the units with at least one goal event.
	Units, Converted float64
	Y, YY, X, XX, XY float64
	// YYYY tells how heavy the outcomes' tail is.
	YYYY float64
}

// Join adds a unit whose outcome is still zero.
func (m *Moments) Join(before float64) {
	m.Units++
	m.X += before
	m.XX += before * before
}

// Move changes the outcome of a unit that has joined.
func (m *Moments) Move(before, from, to float64) {
	m.Y += to - from
	m.YY += (to - from) * (to + from)
	m.YYYY += (to - from) * (to + from) * (to*to + from*from)
	m.XY += before * (to - from)
}

// Plus adds other units, or later changes.
func (m Moments) Plus(o Moments) Moments {
	return Moments{
		m.Units + o.Units, m.Converted + o.Converted,
		m.Y + o.Y, m.YY + o.YY, m.X + o.X, m.XX + o.XX, m.XY + o.XY, m.YYYY + o.YYYY,
	}
}

// Mean is the average outcome.
func (m Moments) Mean() float64 { return m.Y / m.Units }

// squares is the sum of squared deviations of a*Y + b*X. What rounding alone leaves of it counts as zero.
func (m Moments) squares(a, b float64) float64 {
	const rounding = 1e-11
	total := a*m.Y + b*m.X
	if sum := a*a*m.YY + 2*a*b*m.XY + b*b*m.XX - total*total/m.Units; sum > rounding*(a*a*m.YY+b*b*m.XX) {
		return sum
	}
	return 0
}

// varianceOfMean is that of the average of a*Y + b*X.
func (m Moments) varianceOfMean(a, b float64) float64 {
	return m.squares(a, b) / (m.Units - 1) / m.Units
}

// tailFreedom is the degrees of freedom of the variance, which are few where it rests on a few large outcomes.
func (m Moments) tailFreedom() float64 {
	if m.YYYY <= 0 {
		return m.Units - 1
	}
	return min(2*m.YY*m.YY/m.YYYY, m.Units-1)
}

// slope regresses Y on X within both variants, so that the effect itself does not bend it.
func slope(control, variant Moments) float64 {
	spread := control.squares(0, 1) + variant.squares(0, 1)
	if spread == 0 || control.Converted == 0 || variant.Converted == 0 {
		return 0
	}
	products := func(m Moments) float64 { return m.XY - m.X*m.Y/m.Units }
	return (products(control) + products(variant)) / spread
}
