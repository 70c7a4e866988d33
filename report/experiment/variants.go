package experiment

import (
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/report/experiment/lift"
)

// controlNames are what a control is commonly called, the most telling first.
var controlNames = []string{"control", "baseline", "original", "default", "old", "off", "false"}

func isCalledControl(variant string) bool { return strings.EqualFold(variant, controlNames[0]) }

// ordered lists the variants that have members, with the control first. A control that is asked for is always there.
func (t *tally) ordered() (variants []string) {
	for number, name := range t.variants {
		if t.changes[number] != nil {
			variants = append(variants, name)
		}
	}
	if variants == nil {
		return nil
	}
	slices.SortFunc(variants, t.exposures[0].variant.Type.Compare)
	control := t.Text("control")
	if control == "" {
		control = usualControl(variants)
	}
	return append([]string{control}, slices.DeleteFunc(variants, func(name string) bool { return name == control })...)
}

func usualControl(variants []string) string {
	for _, name := range controlNames {
		if i := slices.IndexFunc(variants, func(v string) bool { return strings.EqualFold(v, name) }); i >= 0 {
			return variants[i]
		}
	}
	return variants[0]
}

const equalSplit = "equal"

// checkSplit tests the variants' sizes against the parameter split. It is nil where there is nothing to test.
func checkSplit(text string, variants []string, totals []lift.Moments) (*lift.Split, error) {
	weights, err := readSplit(text, variants)
	if err != nil || len(weights) < 2 || totals[0].Units == 0 {
		return nil, err
	}
	sizes := make([]float64, len(weights))
	for i, total := range totals {
		sizes[i] = total.Units
	}
	return new(lift.CheckSplit(sizes, weights)), nil
}

// readSplit gives the variants' weights, and after them those of planned variants that nobody saw.
// Weights without names follow the order of the rows.
func readSplit(text string, variants []string) ([]float64, error) {
	if text == equalSplit {
		return slices.Repeat([]float64{1}, len(variants)), nil
	}
	weights := make([]float64, len(variants))
	for place, part := range query.SplitValues(text) {
		colon := strings.LastIndex(part, ":")
		if colon >= 0 {
			place = slices.Index(variants, strings.TrimSpace(part[:colon]))
		}
		weight, err := strconv.ParseFloat(strings.Trim(part[colon+1:], " %"), 64)
		switch isWeight := err == nil && weight >= 1e-6 && weight <= 1e9; {
		case !isWeight:
			return nil, query.Invalid("split", "%q is not a weight above zero, as in control:90,test:10", part)
		case place < 0 || place >= len(variants):
			weights = append(weights, weight)
		default:
			weights[place] = weight
		}
	}
	if slices.Contains(weights, 0) {
		return nil, query.Invalid("split", "needs a weight for each of the %d variants, as in control:90,test:10",
			len(variants))
	}
	return weights, nil
}
