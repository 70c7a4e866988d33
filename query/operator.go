package query

import (
	"regexp"
	"slices"
)

// Relation is a basic test of a value. Every operator is made of these.
type Relation string

// The relations.
const (
	Equals   Relation = "="
	Above    Relation = ">"
	AtLeast  Relation = ">="
	Below    Relation = "<"
	AtMost   Relation = "<="
	Contains Relation = "contains"
	Matches  Relation = "matches"
	IsSet    Relation = "set"
)

// Comparison holds if a field stands in a relation to an operand.
type Comparison struct {
	Relation Relation
	// Operands has several values only for Equals, where any of them will do, and none for IsSet.
	Operands []string
}

// MatchesEmpty reports whether the comparison may hold where a field has no value.
func (c Comparison) MatchesEmpty() bool {
	if c.Relation == Matches {
		return regexp.MustCompile(c.Operands[0]).MatchString("")
	}
	return slices.Contains(c.Operands, "")
}

// Arity is how many values an operator takes.
type Arity string

// The arities. Commas separate values, and a pattern is taken as it is written.
const (
	NoValue    Arity = "none"
	OneValue   Arity = "one"
	TwoValues  Arity = "two"
	ManyValues Arity = "many"
	Pattern    Arity = "pattern"
)

// Operator is what a filter can test.
type Operator struct {
	Name, Label string
	Arity       Arity
	// Types are those for which a page offers the operator. A request may use it on any field but a segment.
	Types []Type
	// Negated operators hold where their comparisons do not, and so also where the field has no value.
	Negated bool
	// compare gives the comparisons, which must all hold.
	compare func(values []string) []Comparison
}

var (
	textual   = []Type{Text, List, Version}
	ordered   = []Type{Number, Seconds, Money, Time, Version}
	countable = []Type{Text, List, Version, Number, Seconds, Money, Segment}
	valued    = []Type{Text, List, Version, Number, Seconds, Money, Time, Boolean}
	allTypes  = append(slices.Clone(valued), Segment)
)

// Operators lists every operator, in the order in which pages offer them.
var Operators = []Operator{
	{"eq", "is", OneValue, allTypes, false, each(Equals)},
	{"ne", "is not", OneValue, allTypes, true, each(Equals)},
	{"in", "is one of", ManyValues, countable, false, each(Equals)},
	{"not_in", "is none of", ManyValues, countable, true, each(Equals)},
	{"contains", "contains", OneValue, textual, false, each(Contains)},
	{"not_contains", "does not contain", OneValue, textual, true, each(Contains)},
	{"starts_with", "starts with", OneValue, textual, false, startsWith},
	{"matches", "matches", Pattern, textual, false, each(Matches)},
	{"not_matches", "does not match", Pattern, textual, true, each(Matches)},
	{"gt", "is above", OneValue, ordered, false, each(Above)},
	{"gte", "is at least", OneValue, ordered, false, each(AtLeast)},
	{"lt", "is below", OneValue, ordered, false, each(Below)},
	{"lte", "is at most", OneValue, ordered, false, each(AtMost)},
	{"between", "is between", TwoValues, ordered, false, between},
	{"set", "is set", NoValue, valued, false, each(IsSet)},
	{"unset", "is not set", NoValue, valued, true, each(IsSet)},
}

func each(relation Relation) func([]string) []Comparison {
	return func(values []string) []Comparison { return []Comparison{{relation, values}} }
}

func startsWith(values []string) []Comparison {
	return []Comparison{{Matches, []string{"(?i)^" + regexp.QuoteMeta(values[0])}}}
}

func between(values []string) []Comparison {
	return []Comparison{{AtLeast, values[:1]}, {AtMost, values[1:]}}
}

// FindOperator returns the operator with a name.
func FindOperator(name string) (Operator, bool) {
	if i := slices.IndexFunc(Operators, func(o Operator) bool { return o.Name == name }); i >= 0 {
		return Operators[i], true
	}
	return Operator{}, false
}

// OperatorNames lists the operators' names.
func OperatorNames() (names []string) {
	for _, operator := range Operators {
		names = append(names, operator.Name)
	}
	return names
}

// Suits reports whether pages offer the operator for fields of a type.
func (o Operator) Suits(t Type) bool { return slices.Contains(o.Types, t) }

// Values reads the values that follow the operator in a filter.
func (o Operator) Values(text string) []string {
	switch o.Arity {
	case NoValue:
		return nil
	case Pattern:
		return []string{text}
	case OneValue:
		return []string{Unescape(text)}
	default:
		return SplitValues(text)
	}
}

// Write makes the text of a filter, which Values reads back.
func (o Operator) Write(field string, values ...string) string {
	text := Escape(field) + ":" + o.Name
	switch {
	case o.Arity == NoValue || len(values) == 0:
		return text
	case o.Arity == Pattern:
		return text + ":" + values[0]
	case o.Arity == OneValue:
		return text + ":" + Escape(values[0])
	default:
		return text + ":" + JoinValues(values)
	}
}
