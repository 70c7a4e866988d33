package lift

import "math"

// The confidence sequence is the Gaussian mixture of Waudby-Smith and others, "Time-uniform central limit theory and
// asymptotic confidence sequences".

// tunedFor is the number of units at which the sequence is narrowest. It must not depend on the data.
const tunedFor = 5000

var rhoSquared = (-2*math.Log(Alpha) + math.Log(1-2*math.Log(Alpha))) / tunedFor

// sequentialBound is the half-width of the sequence, in standard errors.
func sequentialBound(units, alpha float64) float64 {
	s := units * rhoSquared
	return math.Sqrt((1 + 1/s) * math.Log((s+1)/(alpha*alpha)))
}

// sequentialP is the alpha at which sequentialBound equals z.
func sequentialP(z, units float64) float64 {
	s := units * rhoSquared
	return min(math.Sqrt(s+1)*math.Exp(-z*z*s/(2*(s+1))), 1)
}
