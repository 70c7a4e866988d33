package lookupfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var totalLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|合计|总计)[:：]?$`)

// withoutTotals leaves out a last row that adds up the others, which would double a sum of costs.
func withoutTotals(visit func(line int, cells []string) error) func(int, []string) error {
	var heldLine int
	var held []string
	return func(line int, cells []string) error {
		if held != nil {
			if err := visit(heldLine, held); err != nil {
				return err
			}
		}
		if held = nil; totalLabel.MatchString(cells[0]) && !slices.ContainsFunc(cells[1:], isWords) {
			heldLine, held = line, slices.Clone(cells)
			return nil
		}
		return visit(line, cells)
	}
}

func isWords(cell string) bool { return cell != "" && !strings.ContainsFunc(cell, unicode.IsDigit) }
