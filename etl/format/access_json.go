package format

import (
	"regexp"
	"slices"
	"strings"

	"footfall/etl/jsontree"
)

// accessJSON is the JSON access log of Caddy, Traefik or nginx.
var accessJSON = &Format{Name: "access-json", recognises: isAccessJSON, parse: parseRequest, readRequest: readAccessJSON}

// Only the servers' own names for the address tell their logs from events that happen to describe a request.
var (
	serverKeys = regexp.MustCompile(`"(remote_addr|ClientHost)"\s*:|"logger"\s*:\s*"http\.log\.access`)
	eventKeys  = regexp.MustCompile(`"event(_name|_type)?"\s*:`)
)

func isAccessJSON(line string) bool {
	var r request
	return isJSON(line) && serverKeys.MatchString(line) && !eventKeys.MatchString(line) &&
		readAccessJSON(&Parser{}, line, &r) == nil && r.lacking() == ""
}

func readAccessJSON(p *Parser, line string, r *request) error {
	object, err := p.json.Parse(line)
	if err != nil {
		return err
	}
	readMembers(object, r)
	if r[statusPart] == "" && object.Get("level") != nil {
		return Skip("the server's own messages")
	}
	return nil
}

// readMembers also looks into request, where Caddy has most parts.
func readMembers(object jsontree.Tree, r *request) {
	for member := range object.All() {
		switch key := strings.ToLower(member[0].Key); {
		case key == "request" && member.Is(jsontree.Object):
			readMembers(member, r)
		case key == "headers":
			for header := range member.All() {
				readHeader(strings.ToLower(header[0].Key), header, r)
			}
		case partNames[key] != unusedPart:
			r.set(partNames[key], member.Text())
		default: // as Traefik has them
			readHeader(strings.TrimPrefix(key, "request_"), member, r)
		}
	}
}

// readHeader takes only the parts that are headers, since a client can send one of any name.
func readHeader(name string, value jsontree.Tree, r *request) {
	if named := partNames[name]; slices.Contains([]part{forwardedPart, clientPart, referrerPart, agentPart}, named) {
		r.set(named, value[len(value)-1].Text) // a list's last element, or the value itself
	}
}
