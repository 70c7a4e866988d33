package query

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// Formula is a metric, a number, or two formulas with one of + - * / between.
type Formula struct {
	Metric      *Metric
	Number      float64
	Operator    string
	Left, Right *Formula
}

// Limits on a formula, the second with the saved metrics in it written out.
const maxFormulaLength, maxFormulaParts = 500, 1000

// foreign finds what the parser would understand in a way of its own, such as a comment or a power.
var foreign = regexp.MustCompile(`[^A-Z0-9.+*/()\s-]|[*/]\s*([*/])|\.(\.)|[A-Z)](\.)|[0-9.]([A-Z])`)

// plainSigns takes the signs that pages write, and those that a Chinese keyboard gives.
var plainSigns = strings.NewReplacer("×", "*", "÷", "/", "−", "-", "（", "(", "）", ")")

// ParseFormula reads arithmetic in which A stands for the first of some terms, B for the second, and so on.
// A fault is a Problem that says where it lies.
func ParseFormula(text string, terms []*Formula) (*Formula, error) {
	if utf8.RuneCountInString(text) > maxFormulaLength {
		return nil, Problemf("a formula has at most %d characters", maxFormulaLength)
	}
	r := formulaReader{strings.ToUpper(strings.Join(strings.Fields(plainSigns.Replace(text)), " ")), terms}
	if match := foreign.FindStringSubmatchIndex(r.text); match != nil {
		at := match[0]
		for group := 2; group < len(match); group += 2 {
			at = max(at, match[group])
		}
		return nil, r.unexpected(at)
	}
	if err := r.checkBrackets(); err != nil {
		return nil, err
	}
	tree, err := parser.Parse(r.text)
	if fault, ok := errors.AsType[*file.Error](err); ok && !strings.Contains(fault.Message, "EOF") {
		return nil, r.unexpected(min(fault.From, len(r.text)-1))
	} else if err != nil {
		return nil, Problemf("%q ends where a metric or a number must follow", r.text)
	}
	formula, err := r.read(tree.Node)
	if err == nil && formula.parts() > maxFormulaParts {
		return nil, Problemf("with its saved metrics written out, the formula has more than %d parts", maxFormulaParts)
	}
	return formula, err
}

type formulaReader struct {
	text  string
	terms []*Formula
}

func (r formulaReader) unexpected(at int) Problem {
	sign, _ := utf8.DecodeRuneInString(r.text[at:])
	return Problemf("in %[1]q, the “%[2]s” at position %[3]d does not fit; use letters, numbers, + - * / and brackets",
		r.text, string(sign), at+1)
}

func (r formulaReader) checkBrackets() error {
	var open []int
	for at, sign := range r.text {
		switch {
		case sign == '(':
			open = append(open, at)
		case sign == ')' && len(open) == 0:
			return r.unexpected(at)
		case sign == ')':
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return Problemf("in %[1]q, the bracket at position %[2]d is not closed", r.text, open[len(open)-1]+1)
	}
	return nil
}

func (r formulaReader) read(node ast.Node) (*Formula, error) {
	switch node := node.(type) {
	case *ast.IntegerNode:
		return &Formula{Number: float64(node.Value)}, nil
	case *ast.FloatNode:
		return &Formula{Number: node.Value}, nil
	case *ast.UnaryNode:
		return r.join(&ast.IntegerNode{}, node.Operator, node.Node)
	case *ast.BinaryNode:
		return r.join(node.Left, node.Operator, node.Right)
	case *ast.IdentifierNode:
		if i := int(node.Value[0] - 'A'); len(node.Value) == 1 && i < len(r.terms) {
			return r.terms[i], nil
		}
		return nil, Problemf("in %[1]q, there is no metric %[2]s (position %[3]d); the last is %[4]s",
			r.text, node.Value, node.Location().From+1, Letter(len(r.terms)-1))
	}
	at := node.Location().From // of a call, such as A(B)
	return nil, r.unexpected(at + max(strings.IndexByte(r.text[at:], '('), 0))
}

func (r formulaReader) join(left ast.Node, operator string, right ast.Node) (joined *Formula, err error) {
	joined = &Formula{Operator: operator}
	if joined.Left, err = r.read(left); err == nil {
		joined.Right, err = r.read(right)
	}
	return joined, err
}

// Letter is what formulas call a metric, counted from 0.
func Letter(place int) string { return string(rune('A' + place)) }

func (f *Formula) parts() int {
	if f.Operator == "" {
		return 1
	}
	return f.Left.parts() + f.Right.parts()
}

// MetricsOf lists the metrics in some formulas, each once.
func MetricsOf(formulas ...*Formula) (metrics []*Metric) {
	for _, f := range formulas {
		found := []*Metric{f.Metric}
		if f.Operator != "" {
			found = MetricsOf(f.Left, f.Right)
		}
		for _, metric := range found {
			if metric != nil && !slices.Contains(metrics, metric) {
				metrics = append(metrics, metric)
			}
		}
	}
	return metrics
}

// Divides reports whether the formula has a division.
func (f *Formula) Divides() bool {
	return f.Operator == "/" || f.Operator != "" && (f.Left.Divides() || f.Right.Divides())
}
