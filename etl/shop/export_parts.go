package shop

import (
	"math"
	"slices"
)

// cent is less than any difference between two amounts that matters.
const cent = 0.005

// sharesLines reports whether two states list one product.
func (s orderState) sharesLines(other orderState) bool {
	return slices.ContainsFunc(s.Items, func(item uint64) bool { return slices.Contains(other.Items, item) })
}

// unlisted is what the lines leave of the total: shipping, tax, and the lines that lie elsewhere.
func (s orderState) unlisted() float64 { return s.Total - s.Listed }

// furtherParts finds the states that are no other version of an order, but more of its rows, as where an export was
// cut into several files.
func furtherParts(latest orderState, states []orderState) (parts []uint64) {
	whole := latest
	for _, s := range slices.Backward(states) {
		if latest.Bare || len(s.Items) == 0 || s.sharesLines(whole) || !s.continues(latest, states) {
			continue
		}
		whole.Items, parts = slices.Concat(whole.Items, s.Items), append(parts, s.Place)
	}
	return parts
}

func (s orderState) continues(latest orderState, states []orderState) bool {
	if s.Bare { // it belongs to the version that lacks the most
		return !slices.ContainsFunc(states, func(other orderState) bool {
			return !other.Bare && !other.sharesLines(s) && other.unlisted() > latest.unlisted()+cent
		})
	}
	// An edit that keeps the total exchanges lines for others of the same amount, which then do not both fit.
	exchanged := s.Listed > 0 && math.Abs(s.Listed-latest.Listed) < cent && latest.unlisted() < s.Listed-cent
	return s.Total > 0 && s.Total == latest.Total && !exchanged
}
