package plan

import (
	"context"

	"footfall/query"
	"footfall/store/dictionary"
)

// CheckChange returns a query.Problem if a changed dictionary has a faulty definition, or breaks a segment. What is
// already faulty under the plan's own dictionary does not count, unless it is the edited definition.
func (p *Plan) CheckChange(ctx context.Context, changed *dictionary.Dictionary, edited *dictionary.Named) error {
	before := p.Dictionary
	defer func() { p.Dictionary = before }()
	readers, err := p.readers(ctx, changed)
	if err != nil {
		return err
	}
	for _, r := range readers {
		p.Dictionary, p.Used = changed, nil
		problem := r.read()
		if problem == nil {
			continue
		}
		if p.Dictionary, p.Used = before, nil; !query.IsProblem(problem) || r.named == edited || r.read() == nil {
			return problem
		}
	}
	return nil
}

// reader reads a definition or a segment by its name, from whichever dictionary the plan has.
type reader struct {
	named *dictionary.Named
	read  func() error
}

func (p *Plan) readers(ctx context.Context, d *dictionary.Dictionary) (readers []reader, _ error) {
	add := func(named *dictionary.Named, read func() error) { readers = append(readers, reader{named, read}) }
	for _, custom := range d.CustomEvents {
		add(&custom.Named, func() error { _, err := p.Select(ctx, custom.Name); return err })
	}
	for _, computed := range d.Computed {
		add(&computed.Named, func() error { _, err := p.computedProperty(ctx, ruleFields, computed.Name); return err })
	}
	for _, metric := range d.Metrics {
		add(&metric.Named, func() error { _, err := p.SavedMetric(ctx, metric.Name); return err })
	}
	segments, err := p.Segments(ctx)
	for _, segment := range segments {
		add(&dictionary.Named{}, func() error { return p.readMembers(ctx, []string{segment.Name}) })
	}
	return readers, err
}

// IsStored reports whether any event is stored under a name.
func (r *request) IsStored(ctx context.Context, name string) (bool, error) {
	return r.catalog.HasEvent(ctx, name)
}
