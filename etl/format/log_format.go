package format

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// logPattern is a log format in nginx's or Apache's syntax: some text, and then variables with the text after each.
type logPattern struct {
	prefix    string
	variables []logVariable
}

type logVariable struct {
	part  part
	after string
	// spaces is how many spaces its value holds.
	spaces int
}

var (
	variablePattern = regexp.MustCompile(`\$\{?(\w+)\}?|%[!\d,<>]*(?:\{([^}]*)\})?([a-zA-Z])`)
	// configEscapes are those of a format that is pasted from a server's configuration.
	configEscapes = strings.NewReplacer(`\"`, `"`, `\t`, "\t", "%t", "[%t]")
	errLogFormat  = errors.New("the line does not fit the log format")
)

func parseLogFormat(format string) (*logPattern, error) {
	format = configEscapes.Replace(format)
	pattern, has := &logPattern{}, request{}
	texts := variablePattern.Split(format, -1)
	for i, match := range variablePattern.FindAllStringSubmatch(format, -1) {
		variable := logVariable{part: partNames[match[1]], after: texts[i+1]}
		switch header := strings.ToLower(match[2]); {
		case match[3] == "i":
			variable.part = partNames[header]
		case match[3] == "t" && header != "" && header != "sec" && header != "msec" && header != "usec":
			return nil, fmt.Errorf("--log-format cannot read the time %s: log it as %%t", match[0])
		case match[3] != "":
			variable.part = partNames["%"+match[3]]
		}
		if match[1] == "time_local" || match[0] == "%t" {
			variable.spaces = 1
		} else if variable.part == linePart {
			variable.spaces = 2
		}
		pattern.variables, has[variable.part] = append(pattern.variables, variable), match[0]
	}
	if lacking := has.lacking(); lacking != "" {
		return nil, fmt.Errorf("--log-format lacks %s", lacking)
	}
	pattern.prefix = texts[0]
	return pattern, nil
}

// lacking lists the parts that are empty, and without which there is no page view.
func (r *request) lacking() string {
	var lacking []string
	for _, need := range []struct{ name, text string }{
		{"the client's address", r[addressPart] + r[forwardedPart]}, {"the time", r[timePart] + r[loggedPart]},
		{"the method", r[linePart] + r[methodPart]}, {"the path", r[linePart] + r[targetPart] + r[pathPart]},
		{"the status", r[statusPart]},
	} {
		if need.text == "" {
			lacking = append(lacking, need.name)
		}
	}
	return strings.Join(lacking, ", ")
}

// read ignores whatever follows the pattern, since servers add fields at the end.
func (pattern *logPattern) read(line string, r *request) error {
	line, fits := strings.CutPrefix(line, pattern.prefix)
	for i := 0; fits && i < len(pattern.variables); i++ {
		variable := pattern.variables[i]
		end := variable.end(line, i == len(pattern.variables)-1)
		if end < 0 {
			return errLogFormat
		}
		r.set(variable.part, line[:end])
		line, fits = strings.CutPrefix(line[end:], variable.after)
	}
	if !fits {
		return errLogFormat
	}
	return nil
}

// end finds where the variable's value ends, or is negative.
func (v logVariable) end(text string, isLast bool) int {
	switch {
	case v.after == "" && isLast:
		return len(text)
	case v.after == "": // as in %U%q
		return max(strings.IndexAny(text, "? \"\t"), 0)
	case v.after[0] == '"':
		return closingQuote(text)
	case v.after[0] != ' ':
		return strings.Index(text, v.after)
	}
	for at, spaces := 0, v.spaces; at < len(text); at++ {
		inList := at > 0 && text[at-1] == ','
		if text[at] == ' ' && !inList {
			if spaces--; spaces < 0 && strings.HasPrefix(text[at:], v.after) {
				return at
			}
		}
	}
	return -1
}
