package query

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"

	"footfall/calendar"
)

var numberPattern = regexp.MustCompile(`^[-+]?(\d{1,25}(\.\d{0,25})?|\.\d{1,25})([eE][-+]?\d{1,2})?$`)

// IsNumber reports whether an operand is a number. It is more lenient than the type of a stored value, since
// people type it.
func IsNumber(operand string) bool { return numberPattern.MatchString(operand) }

// Moments returns the first moment that an operand stands for, and the first after it. A date is a whole day.
func Moments(operand string, zone *time.Location) (first, after time.Time, ok bool) {
	if date, err := time.Parse(time.DateOnly, operand); err == nil {
		day := calendar.DayOf(date)
		return day.Start(zone), (day + 1).Start(zone), true
	}
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, offset := range []string{"", "Z07:00", "Z0700", "Z07"} {
			moment, err := time.ParseInLocation("2006-01-02T"+clock+offset, strings.Replace(operand, " ", "T", 1), zone)
			if err == nil {
				return moment.In(zone), moment.In(zone).Add(time.Millisecond), true
			}
		}
	}
	return first, after, false
}

// normalise writes the operands as the field's values are stored, and checks them.
func (c Comparison) normalise(field Field) error {
	if c.Relation == Matches {
		return checkPattern(c.Operands[0])
	}
	if c.Relation == Contains {
		return nil
	}
	for i, operand := range c.Operands {
		c.Operands[i] = strings.TrimSpace(operand)
		if field.Name == "os" {
			c.Operands[i] = strings.ToLower(c.Operands[i])
		}
		// A property of numbers or times may hold some text too, which can be named but has no order.
		mayBeText := field.IsProperty() && c.Relation == Equals
		if field.Type.Numeric() && !mayBeText && !IsNumber(c.Operands[i]) {
			return Problemf("%q is not a number", operand)
		}
		if field.Type == Version && c.Relation != Equals && !versionNumber.MatchString(operand) {
			return Problemf("%q is not a version like 1.2", operand)
		}
		if _, _, isTime := Moments(c.Operands[i], time.UTC); field.Type == Time && !mayBeText && !isTime {
			return Problemf("%q is not a date like 2025-03-01, or a time like 2025-03-01T12:00", operand)
		}
	}
	return nil
}

func checkPattern(pattern string) error {
	_, err := regexp.Compile(pattern)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return Problemf("%q is not a regular expression: %v", pattern, Problem{Format: fault.Code.String()})
	}
	return err
}
