package format

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"footfall/etl/value"
	"footfall/store/schema"
)

// time reads the time of an event from the field with the given name.
func (p *Parser) time(name, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, missing(name)
	}
	t, err := p.Times.Parse(text)
	if err == nil {
		err = p.checkTime(t)
	}
	if err == nil {
		return t, nil
	}
	return t, fault(err, name, text)
}

func (p *Parser) checkTime(t time.Time) error {
	if t.After(p.latest) {
		p.latest = time.Now().Add(maxAhead)
	}
	return checkTime(t, p.latest)
}

// setValue keeps a word such as "on" or "n/a" as a property: only what looks like a number has to be one.
func (p *Parser) setValue(e *Event, name, text string) (err error) {
	if !hasDigit(text) || text == "#DIV/0!" {
		e.prop(name, text)
		return nil
	}
	if e.Value, err = p.Numbers.Scaled(text, schema.ValueScale); err != nil {
		return fault(err, name, text)
	}
	e.HasValue = true
	return nil
}

// setDuration reads a duration in seconds, or with scale 0 in milliseconds. What is no duration becomes a property.
func (p *Parser) setDuration(e *Event, name, text string, scale int) error {
	if text == "" {
		return nil
	}
	millis, err := p.Numbers.Scaled(text, scale)
	if errors.Is(err, value.ErrDecimalMark) {
		return fault(err, name, text)
	}
	if err != nil && scale > 0 {
		millis, err = clockDuration(text)
	}
	if e.HasDuration = err == nil && millis >= 0 && millis <= math.MaxUint32; e.HasDuration {
		e.DurationMS = uint32(millis)
	} else {
		e.prop(name, text)
	}
	return nil
}

// clockDuration reads hours:minutes:seconds.
func clockDuration(text string) (millis int64, err error) {
	parts := strings.Split(text, ":")
	if len(parts) != 3 {
		return 0, value.ErrNumber
	}
	for _, part := range parts {
		count, err := strconv.ParseUint(part, 10, 16)
		if err != nil {
			return 0, err
		}
		millis = millis*60 + int64(count)*1000
	}
	return millis, nil
}

func isNumber(text string) bool {
	_, err := plainNumber(text)
	return err == nil
}

// plainNumber reads a number as programs write it, in the units of an event's value.
func plainNumber(text string) (int64, error) {
	return (&value.Numbers{Mark: value.Point}).Scaled(text, schema.ValueScale)
}

func hasDigit(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit)
}
