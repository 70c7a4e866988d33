package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// w3c is the extended log format, which IIS and CloudFront write.
var w3c = &Format{Name: "w3c", recognises: isW3C, prepare: prepareW3C, parse: parseRequest, readRequest: readW3C}

const fieldsDirective = "#Fields:"

var (
	errW3CCells   = errors.New("the line has another number of fields than #Fields names")
	errW3CChanged = errors.New("#Fields has changed: cut the file at this line, and load both parts")
)

func isW3C(line string) bool { return strings.HasPrefix(line, fieldsDirective) }

func w3cParts(directive string) (parts []part) {
	for name := range strings.FieldsSeq(strings.ToLower(directive[len(fieldsDirective):])) {
		if header, isHeader := strings.CutPrefix(name, "cs("); isHeader {
			name = strings.TrimSuffix(header, ")")
		}
		parts = append(parts, partNames[name])
	}
	return parts
}

// prepareW3C starts after the directives, so that a file is known by its first request.
func prepareW3C(plan *Plan, sample string) error {
	for line := range strings.Lines(sample) {
		if text := strings.TrimSpace(line); isW3C(text) {
			plan.w3cParts = w3cParts(text)
		} else if text != "" && text[0] != '#' {
			break
		}
		plan.Start += len(line)
	}
	var has request
	for _, part := range plan.w3cParts {
		has[part] = "named"
	}
	if lacking := has.lacking(); lacking != "" {
		return fmt.Errorf("the log's #Fields line lacks %s", lacking)
	}
	if has[datePart] == "" {
		return errors.New("the log's #Fields line lacks the date")
	}
	return nil
}

func readW3C(p *Parser, line string, r *request) error {
	if isW3C(line) && !slices.Equal(w3cParts(line), p.w3cParts) {
		return errW3CChanged
	} else if strings.HasPrefix(line, "#") {
		return Blank
	}
	count := 0
	for cell := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' }) {
		if count++; count <= len(p.w3cParts) {
			r.set(p.w3cParts[count-1], cell)
		}
	}
	if count != len(p.w3cParts) {
		return errW3CCells
	}
	if strings.Contains(line, "\t") { // CloudFront encodes what was encoded once more
		for _, part := range [...]part{pathPart, queryPart, referrerPart, agentPart} {
			r[part] = strings.ReplaceAll(r[part], "%25", "%")
		}
	}
	r[agentPart], r[forwardedPart] = p.unquery(r[agentPart]), p.unquery(r[forwardedPart])
	r[timePart] = r[datePart] + "T" + r[loggedPart] + "Z"
	return nil
}
