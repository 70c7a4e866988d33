package stream

import "math/bits"

// Pair packs two numbers into one key.
type Pair uint64

// PairOf makes a pair.
func PairOf(first, second uint32) Pair { return Pair(first)<<32 | Pair(second) }

// First returns the first number.
func (p Pair) First() uint32 { return uint32(p >> 32) }

// Second returns the second number.
func (p Pair) Second() uint32 { return uint32(p) }

// Numbering numbers pairs in the order in which it meets them. It is asked once for every row of a
// report, and answers several times as fast as a map.
type Numbering struct {
	Pairs []Pair
	// slots holds one more than each number, and 0 where it is empty. Few are taken, so few guesses miss.
	slots []uint32
	shift int
}

// Number returns a pair's number.
func (n *Numbering) Number(pair Pair) uint32 {
	if 4*len(n.Pairs) >= len(n.slots) {
		n.grow()
	}
	slot := n.slotOf(pair)
	if *slot == 0 {
		n.Pairs = append(n.Pairs, pair)
		*slot = uint32(len(n.Pairs))
	}
	return *slot - 1
}

func (n *Numbering) slotOf(pair Pair) *uint32 {
	const goldenRatio = 0x9e3779b97f4a7c15
	for at := int(pair * goldenRatio >> (n.shift & 63)); ; at = (at + 1) & (len(n.slots) - 1) {
		if slot := &n.slots[at]; *slot == 0 || n.Pairs[*slot-1] == pair {
			return slot
		}
	}
}

func (n *Numbering) grow() {
	n.slots = make([]uint32, max(4*len(n.slots), 1024))
	n.shift = bits.LeadingZeros64(uint64(len(n.slots) - 1))
	for number, pair := range n.Pairs {
		*n.slotOf(pair) = uint32(number + 1)
	}
}
