package format

import (
	"errors"
	"strings"
)

// access is the combined or common log of nginx and Apache, or any that Options.LogFormat describes.
var access = &Format{
	Name: "access", recognises: isAccess, prepare: prepareAccess, parse: parseRequest, readRequest: readAccess,
}

var (
	errAccess    = errors.New("the line is not in the combined or common log format: describe it with --log-format")
	errCutQuotes = errors.New("the line is cut off inside quotes")
)

func isAccess(line string) bool { return readCombined(line, new(request)) == nil }

func prepareAccess(plan *Plan, _ string) (err error) {
	if plan.Options.LogFormat != "" {
		plan.pattern, err = parseLogFormat(plan.Options.LogFormat)
	}
	return err
}

func readAccess(p *Parser, line string, r *request) error {
	if p.pattern != nil {
		return p.pattern.read(line, r)
	}
	return readCombined(line, r)
}

func readCombined(line string, r *request) (err error) {
	end := strings.Index(line, `] "`)
	start := strings.LastIndexByte(line[:max(end, 0)], '[')
	if start < 0 || !readClient(strings.TrimSpace(line[:start]), r) {
		return errAccess
	}
	r[timePart] = line[start+1 : end]
	var rest, referrer string
	if r[linePart], rest, err = quoted(line[end:]); err != nil {
		return err
	}
	if len(rest) < len(" 200 0") || rest[4] != ' ' || rest[1]-'0' > 9 {
		return errAccess
	}
	r[statusPart] = rest[1:4]
	if referrer, rest, err = quoted(rest); err != nil {
		return err
	}
	r.set(referrerPart, referrer)
	if r[agentPart], rest, err = quoted(rest); err != nil || rest == "" {
		return err
	}
	// nginx's own configuration logs the forwarded list here. An address with a port or without quotes may be that of
	// a server, and so counts only if the one that connected is not public.
	next, isQuoted := strings.TrimSpace(rest), strings.HasPrefix(rest, ` "`)
	if isQuoted {
		next, _, _ = quoted(rest)
	}
	if isQuoted && strings.Count(next, ":") != 1 {
		r[forwardedPart] = next
	} else if word, _, _ := strings.Cut(next, " "); isPublic(strings.TrimSuffix(word, ",")) {
		r[addressPart] = word + " " + r[addressPart]
	}
	return nil
}

// readClient reads the words before the time from the right, since a host's name or the prefix of syslog or Compose may
// stand on the left. They end with one or more addresses, the ident, and the user.
func readClient(text string, r *request) bool {
	start, end := 0, 0
	for rest, words := text, 0; rest != ""; words++ {
		space := strings.LastIndexByte(rest, ' ')
		word := strings.TrimSuffix(rest[strings.LastIndexAny(strings.TrimSuffix(rest, ","), " ,")+1:], ",")
		_, bare, isAddress := parseAddress(word)
		if end > 0 && (!isAddress || bare != word) {
			break
		}
		if isAddress && words >= 2 {
			start, end = space+1, max(end, len(rest))
		}
		rest = rest[:max(space, 0)]
	}
	if words := strings.Count(text, " ") + 1; end == 0 && words >= 3 { // a name, a socket, or nothing
		end = strings.LastIndexByte(text[:strings.LastIndexByte(text, ' ')], ' ')
		start = strings.LastIndexByte(text[:end], ' ') + 1
	}
	if end == 0 {
		return false
	}
	r[addressPart] = text[start:end]
	return readUser(text[end:], r)
}

// readUser reads what follows the address. A name may hold spaces only behind the dash of a missing ident.
func readUser(text string, r *request) bool {
	last := text[strings.LastIndexByte(text, ' ')+1:]
	_, named, hasDash := strings.Cut(text, " - ")
	switch {
	case last == "-" || last == `""`:
	case hasDash && !strings.Contains(" "+named, " - "):
		r[userPart] = named
	case strings.Count(text, " ") == 2:
		r[userPart] = last
	default:
		return false
	}
	return true
}

// quoted returns the next quoted field, if there is one, still escaped.
func quoted(text string) (field, rest string, err error) {
	_, text, found := strings.Cut(text, `"`)
	if !found {
		return "", "", nil
	}
	end := closingQuote(text)
	if end < 0 {
		return "", "", errCutQuotes
	}
	return text[:end], text[end+1:], nil
}

// closingQuote finds the first quote that no backslash escapes.
func closingQuote(text string) int {
	for end := 0; ; end++ {
		quote := strings.IndexByte(text[end:], '"')
		if quote < 0 {
			return -1
		}
		end += quote
		if end == 0 || text[end-1] != '\\' || (end-len(strings.TrimRight(text[:end], `\`)))%2 == 0 {
			return end
		}
	}
}
