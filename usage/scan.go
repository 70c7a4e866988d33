package usage

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store/catalog"
	"footfall/store/dictionary"
	"footfall/store/segments"
	"footfall/workspace"
)

// scanner reads text and never asks the planner, so that it also finds the uses in a question that no longer works.
type scanner struct {
	index          Index
	dictionary     *dictionary.Dictionary
	names          catalog.EventNames
	propertyMerges catalog.Merges
	// reading is what the names that are found belong to.
	reading Use
}

func (s *scanner) of(kind Kind, named workspace.Named) *scanner {
	s.reading = Use{kind, named}
	return s
}

func (s *scanner) found(kind Kind, name string) {
	thing := Thing{kind, name}
	if uses := s.index[thing]; name != "" && (len(uses) == 0 || uses[len(uses)-1] != s.reading) {
		s.index[thing] = append(uses, s.reading)
	}
}

func (s *scanner) events(names ...string) {
	for _, name := range names {
		name = strings.TrimSpace(name)
		custom := s.dictionary.CustomEvents.Find(name)
		// In its own definition, a custom event's name is that of a stored event.
		if custom != nil && (s.reading.Kind != CustomEvent || s.reading.Name != custom.Name) {
			s.found(CustomEvent, custom.Name)
			continue
		}
		if event, labelled := s.names.Labelled(name); labelled && name != "" {
			s.found(Event, event)
		}
		s.found(Event, name)
		s.found(Event, s.names[name].MergedInto)
	}
}

func (s *scanner) fields(names ...string) {
	for _, name := range names {
		name = strings.TrimSpace(name)
		defined, isComputed := strings.CutPrefix(name, query.ComputedPrefix)
		if computed := s.dictionary.Computed.Find(defined); isComputed && computed != nil {
			s.found(ComputedProperty, computed.Name)
		} else {
			s.found(Property, name)
			s.found(Property, s.propertyMerges[name])
		}
	}
}

func (s *scanner) metric(name string) {
	if saved := s.dictionary.Metrics.Find(name); saved != nil {
		s.found(SavedMetric, saved.Name)
	}
}

func (s *scanner) filters(filters []string) {
	for _, filter := range filters {
		field, name, text, _ := query.SplitFilter(filter)
		s.fields(query.Unescape(field))
		if operator, _ := query.FindOperator(name); field == query.EventField.Name && operator.Arity != query.Pattern {
			s.events(operator.Values(text)...)
		}
	}
}

func (s *scanner) query(reportName, encoded string) {
	r := reports.Find(reportName)
	if r == nil {
		return
	}
	values, _ := url.ParseQuery(encoded)
	for name, texts := range values {
		param, _ := r.Param(name)
		for _, text := range texts {
			switch {
			case param.Kind == report.EventParam && param.Either:
				s.events(query.SplitEvents(text)...)
			case param.Kind == report.EventParam:
				s.events(query.Unescape(text))
			case param.Kind == report.PageParam && values.Get("over") == "events": // an end of some paths
				s.events(text)
			case param.Kind == report.FieldParam || param.Kind == report.FieldsParam:
				s.fields(query.SplitValues(text)...)
			case param.Kind == report.UnitParam:
				s.fields(text)
			case param.Kind == report.FilterParam:
				s.filters([]string{text})
			case name == query.SegmentField.Name:
				s.filters(query.SplitConditions(text))
			case strings.HasPrefix(name, "saved"):
				s.metric(text)
			case name == "query": // another report's parameters
				s.query(values.Get("of"), text)
			}
		}
	}
}

func (s *scanner) segment(segment segments.Segment) {
	s.of(Segment, workspace.Named{ID: fmt.Sprint(segment.ID), Name: segment.Name}).fields(segment.UnitField())
	if segment.Rule == nil {
		return
	}
	s.filters(segment.Rule.Traits)
	for _, action := range segment.Rule.Actions {
		s.selection(dictionary.Selection{Events: []string{action.Event}, Filters: action.Filters})
		s.metric(action.Metric)
	}
}

func (s *scanner) selection(selection dictionary.Selection) {
	s.events(selection.Events...)
	s.filters(slices.Concat(selection.Filters, selection.AnyOf))
}

func (s *scanner) definitions() {
	for _, custom := range s.dictionary.CustomEvents {
		s.of(CustomEvent, workspace.Named{Name: custom.Name})
		for _, part := range custom.Parts {
			s.selection(part)
		}
	}
	for _, saved := range s.dictionary.Metrics {
		s.of(SavedMetric, workspace.Named{Name: saved.Name})
		for _, metric := range saved.Metrics {
			s.selection(metric.Selection)
			s.fields(metric.Field)
			s.metric(metric.Saved)
		}
	}
	for _, computed := range s.dictionary.Computed {
		s.of(ComputedProperty, workspace.Named{Name: computed.Name}).fields(computed.Fallback)
		for _, group := range computed.Groups {
			s.selection(group.Selection)
		}
	}
}
