package cause

import (
	"slices"
	"strings"
)

// followUpgrades moves users of the earlier period, with their hits, to the versions that have gained
// users like them. A new release then has its peers' past to be judged against, and an upgrade that
// changes no behaviour changes no cell. Totals stay as they are.
func followUpgrades(cells []Cell, isVersion []bool) {
	rising := risingVersions(cells, isVersion)
	peers := map[string][]*Cell{}
	for i, cell := range cells {
		others := slices.Clone(cell.Values)
		for dimension := range others {
			if isVersion[dimension] {
				others[dimension] = ""
			}
		}
		key := strings.Join(others, "\x00")
		peers[key] = append(peers[key], &cells[i])
	}
	for _, alike := range peers {
		upgrade(alike, rising)
	}
}

// risingVersions are those whose share of all users grew by more than chance.
func risingVersions(cells []Cell, isVersion []bool) map[Term]bool {
	versions, total := map[Term]Pair{}, Sum(cells, Everyone)
	for _, cell := range cells {
		for dimension, value := range cell.Values {
			if term := (Term{dimension, value}); isVersion[dimension] {
				versions[term] = versions[term].plus(1, cell.Pair)
			}
		}
	}
	rising := map[Term]bool{}
	for term, version := range versions {
		before := Tally{Size: total.Before.users(), Hits: version.Before.users()}
		now := Tally{Size: total.Now.users(), Hits: version.Now.users()}
		rising[term] = now.Rate() > before.Rate() && GapEvidence(before, now) > Notable
	}
	return rising
}

// upgrade evens out cells that differ in their versions alone.
func upgrade(alike []*Cell, rising map[Term]bool) {
	var all Pair
	for _, cell := range alike {
		all = all.plus(1, cell.Pair)
	}
	if all.Now.Size == 0 {
		return
	}
	// A gap is how many earlier users a cell lacks for its present share, and negative if it has some to spare.
	gaps := make([]float64, len(alike))
	var lacking float64
	var spare Tally
	for i, cell := range alike {
		gap := all.Before.Size*cell.Now.Size/all.Now.Size - cell.Before.Size
		if gap < 0 && cell.Before.Size > 0 {
			gaps[i], spare = gap, spare.Plus(-gap/cell.Before.Size, cell.Before)
		} else if isRising(cell, rising) {
			gaps[i], lacking = gap, lacking+gap
		}
	}
	for i, cell := range alike {
		if gaps[i] < 0 {
			cell.Before = cell.Before.Plus(gaps[i]/cell.Before.Size*lacking/spare.Size, cell.Before)
		} else if spare.Size > 0 {
			cell.Before = cell.Before.Plus(gaps[i]/spare.Size, spare)
		}
	}
}

func isRising(cell *Cell, rising map[Term]bool) bool {
	for dimension, value := range cell.Values {
		if rising[Term{dimension, value}] {
			return true
		}
	}
	return false
}
