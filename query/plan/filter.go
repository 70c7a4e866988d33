package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"footfall/query"
	"footfall/store/property/datatype"
	"footfall/store/property/layout"
)

// Where is the condition that the row at hand passes all of some filters. It is never null.
func (p *Plan) Where(filters query.Filters) string { return joined(filters, " AND ", p.filter) }

func joined[T any](items []T, joint string, write func(T) string) string {
	if len(items) == 0 {
		return "1"
	}
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = write(item)
	}
	return "(" + strings.Join(parts, joint) + ")"
}

func (p *Plan) filter(f query.Filter) (sql string) {
	switch {
	case f.AnyOf != nil:
		sql = joined(f.AnyOf, " OR ", p.filter)
	case f.Comparisons == nil:
		sql = "(" + p.Value(f.Field) + ")"
	case f.Field.Type == query.Segment:
		sql = p.inSegments(f)
	case f.Field.Origin == query.UserProperty && !slices.ContainsFunc(f.Comparisons, query.Comparison.MatchesEmpty):
		holders, value := p.asValue(f.Field)
		passes := holders.filter(query.Filter{Field: value, Comparisons: f.Comparisons})
		sql = "(user IN (" + p.userValues(f.Field, "user") + " AND " + passes + "))"
	case isSetOfKeys(f):
		sql = p.inSetOfKeys(f)
	case f.Field.Type == query.List:
		sql = p.anyElement(p.Value(f.Field), f.Comparisons)
	default:
		sql = joined(f.Comparisons, " AND ", func(c query.Comparison) string { return p.compare(f.Field, c) })
	}
	if f.Negated {
		return "NOT " + sql
	}
	return sql
}

// anyElement spares most lists the parsing: without an escape, an element that is text stands in them as it is.
func (p *Plan) anyElement(list string, comparisons []query.Comparison) string {
	passes := joined(comparisons, " AND ", func(c query.Comparison) string {
		if c.Relation == query.Equals && slices.ContainsFunc(c.Operands, query.IsNumber) {
			return p.compareWrittenNumber("element", c)
		}
		return p.compareText("element", c)
	})
	sql, first := "arrayExists(element -> "+passes+", "+datatype.ListSQL(list)+")", comparisons[0]
	if first.Relation != query.Equals || slices.ContainsFunc(first.Operands, mayBeRewritten.MatchString) {
		return sql
	}
	found := joined(append([]string{`\`}, first.Operands...), " OR ", func(part string) string {
		return "position(" + list + ", " + p.Bind(part) + ") > 0"
	})
	return "(" + found + " AND " + sql + ")"
}

// mayBeRewritten matches the elements that parsing may have spelled anew: nulls, numbers and nested values.
var mayBeRewritten = regexp.MustCompile(`^($|[-+.\d[{])`)

func (p *Plan) compare(f query.Field, c query.Comparison) string {
	if f == query.EventField && c.Relation == query.Equals { // merged names are listed, so that the index serves
		return p.oneOf(f.Source, c.Operands)
	}
	text := p.Value(f)
	if !f.IsStoredAsText() {
		text = TextSQL(text)
	}
	numbers, rest := p.decimals(f)
	switch {
	case c.Relation == query.IsSet && numbers != "" && rest == "":
		return "isNotNull(" + numbers + ")"
	case c.Relation == query.IsSet || c.Relation == query.Contains || c.Relation == query.Matches:
		return p.compareText(text, c)
	case f.Type.Numeric():
		return p.compareNumber(f, c)
	case f.Type == query.Boolean && c.Relation == query.Equals:
		return joined(c.Operands, " OR ", func(operand string) string {
			return canonicalBoolean(text) + " = " + canonicalBoolean(p.Bind(operand))
		})
	case f.Type == query.Time && c.Relation == query.Equals:
		return joined(c.Operands, " OR ", func(operand string) string { return p.isAt(text, operand) })
	case f.Type == query.Time:
		return p.compareTime(text, c.Relation, c.Operands[0])
	case f.Type == query.Version && c.Relation != query.Equals:
		return fmt.Sprintf("(match(%s, '[0-9]') AND %s %s '%s')",
			text, versionSQL(text), c.Relation, query.VersionKey(c.Operands[0]))
	}
	return p.compareText(text, c)
}

// compareText orders by number if the operand is one, and else by bytes.
func (p *Plan) compareText(text string, c query.Comparison) string {
	switch {
	case c.Relation == query.IsSet:
		return "notEmpty(" + text + ")"
	case c.Relation == query.Equals:
		return p.oneOf(text, c.Operands)
	case c.Relation == query.Contains:
		return "positionCaseInsensitiveUTF8(" + text + ", " + p.Bind(c.Operands[0]) + ") > 0"
	case c.Relation == query.Matches:
		return "match(" + text + ", " + p.Bind(c.Operands[0]) + ")"
	case query.IsNumber(c.Operands[0]):
		return fmt.Sprintf("ifNull(isFinite(toFloat64OrNull(%s)) AND toFloat64OrNull(%[1]s) %s toFloat64(%s), 0)",
			text, c.Relation, p.Bind(c.Operands[0]))
	}
	return fmt.Sprintf("(%s != '' AND %[1]s %s %s)", text, c.Relation, p.Bind(c.Operands[0]))
}

func isNoDecimal(operand string) bool {
	_, _, fits := layout.ParseDecimal(operand)
	return !fits
}

// isAt takes a date for its whole day, and any other operand as it is written.
func (p *Plan) isAt(text, operand string) string {
	if _, err := time.Parse(time.DateOnly, operand); err != nil {
		return p.oneOf(text, []string{operand})
	}
	return "(" + p.compareTime(text, query.AtLeast, operand) + " AND " + p.compareTime(text, query.AtMost, operand) + ")"
}

// compareTime takes values and operands that name no zone to be on the project's clock.
func (p *Plan) compareTime(text string, relation query.Relation, operand string) string {
	first, after, _ := query.Moments(operand, p.Project.Location)
	return "(" + datatype.IsTimeSQL(text) + " AND " + map[query.Relation]string{
		query.Below: datatype.IsBeforeSQL(text, first), query.AtLeast: "NOT " + datatype.IsBeforeSQL(text, first),
		query.AtMost: datatype.IsBeforeSQL(text, after), query.Above: "NOT " + datatype.IsBeforeSQL(text, after),
	}[relation] + ")"
}

func (p *Plan) compareNumber(f query.Field, c query.Comparison) string {
	against := func(number, format string) string {
		return joined(c.Operands, " OR ", func(operand string) string {
			return fmt.Sprintf("%s %s "+format, number, c.Relation, p.Bind(operand))
		})
	}
	numbers, rest := p.decimals(f)
	exact := numbers != "" && !slices.ContainsFunc(c.Operands, isNoDecimal)
	switch {
	case exact && rest != "":
		return "ifNull(" + against(numbers, "toDecimal64(%s, 6)") + ", " + p.compareWrittenNumber(rest, c) + ")"
	case exact:
		return "ifNull(" + against(numbers, "toDecimal64(%s, 6)") + ", 0)"
	case f.IsProperty():
		return p.compareWrittenNumber(p.Value(f), c)
	}
	return "ifNull(" + against("toFloat64("+f.Source+")", "toFloat64(%s)") + ", 0)"
}

func (p *Plan) compareWrittenNumber(text string, c query.Comparison) string {
	if c.Relation != query.Equals {
		return p.compareText(datatype.NumberTextSQL(text), c)
	}
	return datatype.CanonicalNumberSQL(text) + " IN " + joined(c.Operands, ", ",
		func(o string) string { return datatype.CanonicalNumberSQL(p.Bind(o)) })
}
