package store

import (
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"footfall/store/property/layout"
)

// columnsFor returns the columns for which the blocks have values. It first gives columns to the names that are
// common in them, and withdraws the promise of AllNumbers where they would break it.
func (w *Writer) columnsFor(ctx context.Context, blocks []*Block) (layout.Layout, error) {
	usage := usageIn(blocks)
	if len(usage.names) == 0 {
		return nil, nil
	}
	columns, err := w.ChangeLayout(ctx, func(columns layout.Layout) layout.Layout {
		for i, c := range columns {
			columns[i].AllNumbers = c.AllNumbers && !usage.hasText[c.Name]
		}
		return append(columns, columns.NewColumns(samplesOf(blocks, usage.newNames(columns)))...)
	})
	return columns.Where(func(c layout.Column) bool { return usage.counts[c.Name] > 0 }), err
}

// propertyUsage describes the properties of a batch.
type propertyUsage struct {
	events  uint64
	names   []string // in the order in which they first appear
	counts  map[string]uint64
	hasText map[string]bool
}

func usageIn(blocks []*Block) propertyUsage {
	usage := propertyUsage{counts: map[string]uint64{}, hasText: map[string]bool{}}
	for _, block := range blocks {
		usage.events += uint64(block.Len())
		for _, values := range block.props.names {
			if values.count > 0 && usage.counts[values.name] == 0 {
				usage.names = append(usage.names, values.name)
			}
			usage.counts[values.name] += uint64(values.count)
			if values.hasText {
				usage.hasText[values.name] = true
			}
		}
	}
	return usage
}

// newNames lists the names that are common enough for columns, and have none.
func (u propertyUsage) newNames(columns layout.Layout) []string {
	if columns.Room() == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(u.names), func(name string) bool {
		return u.counts[name] < max(layout.MinValues, u.events/layout.RarestShare) || columns.Column(name).Text != ""
	})
}

// samplesOf looks at every value of some names, which happens once for each name in a project's life.
func samplesOf(blocks []*Block, names []string) []layout.Sample {
	if len(names) == 0 {
		return nil
	}
	samples, distinct := make([]layout.Sample, len(names)), make([]map[uint64]bool, len(names))
	for i, name := range names {
		samples[i].Name, distinct[i] = name, map[uint64]bool{}
	}
	for _, block := range blocks {
		sampleOf := slices.Repeat([]int{-1}, len(block.props.names))
		for i, name := range names {
			if values, found := block.props.byName[name]; found {
				sampleOf[values.number] = i
			}
		}
		for ref := range block.props.all {
			if i := sampleOf[ref.name]; i >= 0 && !ref.overflows {
				addToSample(&samples[i], distinct[i], block.props.names[ref.name].text(ref.code))
			}
		}
	}
	// The counts by which the names were chosen include events that have been left out since.
	return slices.DeleteFunc(samples, func(s layout.Sample) bool { return s.Values < layout.MinValues })
}

func addToSample(sample *layout.Sample, distinct map[uint64]bool, text []byte) {
	sample.Values++
	if _, _, isDecimal := layout.ParseDecimal(text); isDecimal {
		sample.Decimals++
	}
	if len(distinct) < layout.MaxDistinct {
		distinct[xxh3.Hash(text)] = true
		sample.Distinct = uint64(len(distinct))
	}
}
