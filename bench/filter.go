package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"footfall/bench/traffic"
)

// filter is a condition on a property or on the event's name. Its methods serve the rivals' templates.
type filter struct {
	traffic.Property
	field    string
	operator string
	operands []string
	// Step, if set, is the only event of a funnel that the filter narrows.
	Step string
}

func eventFilter(name string) filter {
	event := traffic.Property{Name: "event", Type: traffic.Text}
	return filter{Property: event, field: "event", operator: "eq", operands: []string{name}}
}

var operators = map[traffic.Type][]string{
	traffic.Text:    strings.Fields("eq eq eq ne in not_in contains not_contains starts_with matches not_matches"),
	traffic.Whole:   strings.Fields("eq ne gt gte lt lte between"),
	traffic.Decimal: strings.Fields("eq gt gte lt lte between"),
	traffic.Boolean: {"eq"},
	traffic.Time:    strings.Fields("gt gte lt lte between"),
	traffic.List:    strings.Fields("eq in contains"),
	traffic.Version: strings.Fields("eq gte lt"),
}

func randomFilter(random *rand.Rand, p traffic.Property) filter {
	f := filter{Property: p, field: p.Field(), operator: pick(random, operators[p.Type]...)}
	if p.Values == nil {
		f.operator, f.operands = "starts_with", []string{"t" + pick(random, strings.Split("123456789abcdef", "")...)}
		return f
	}
	if p.Missing > 0 && random.IntN(6) == 0 {
		f.operator = pick(random, "set", "unset")
		return f
	}
	common := func() string { return p.Values[p.Pick(random.Uint64())] }
	switch value, inner := common(), 1+random.IntN(len(p.Values)/2); f.operator {
	case "in", "not_in":
		f.operands = []string{value, common()}
	case "contains", "not_contains":
		f.operands = []string{value[len(value)-2:]}
	case "starts_with":
		f.operands = []string{value[:len(value)-1]}
	case "matches", "not_matches":
		f.operands = []string{"^" + value[:1] + ".*" + value[len(value)-1:] + "$"}
	case "gt", "gte", "lt", "lte":
		f.operands = []string{p.Values[inner]}
	case "between":
		f.operands = []string{p.Values[inner/2], p.Values[inner]}
	default:
		f.operands = []string{value}
	}
	return f
}

func (f filter) String() string {
	return strings.TrimSuffix(f.field+":"+f.operator+":"+strings.Join(f.operands, ","), ":")
}

var opposites = map[string]string{
	"ne": "eq", "not_in": "in", "not_contains": "contains", "not_matches": "matches", "unset": "set",
}

// Negated reports whether the filter holds where its Test does not, missing values included.
func (f filter) Negated() bool { return opposites[f.operator] != "" }

// Test is the operator without its negation. The rivals get the versions that pass as a list, which is their
// quickest way to compare them.
func (f filter) Test() string {
	switch {
	case f.Type == traffic.Version:
		return "in"
	case f.Negated():
		return opposites[f.operator]
	}
	return f.operator
}

// Sign is the Test in SQL, if it is a comparison.
func (f filter) Sign() string {
	return map[string]string{"eq": "=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<="}[f.Test()]
}

// Elements are the operands, of which a list has to hold one.
func (f filter) Elements() []string { return f.operands }

// Literals is SQL for the operands, with a separator between them.
func (f filter) Literals(separator string) string {
	operands := f.operands
	switch {
	case f.Type == traffic.Whole || f.Type == traffic.Decimal || f.Type == traffic.Boolean:
		return strings.Join(operands, separator)
	case f.Type == traffic.Version && f.operator == "gte":
		operands = f.Values[slices.Index(f.Values, operands[0]):]
	case f.Type == traffic.Version && f.operator == "lt":
		operands = f.Values[:slices.Index(f.Values, operands[0])]
	}
	literals := "'" + strings.Join(operands, "'"+separator+"'") + "'"
	if f.Type == traffic.Time {
		return strings.NewReplacer("T", " ", "Z", "").Replace(literals)
	}
	return literals
}
