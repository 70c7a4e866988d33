package format

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/etl/enrich"
	"footfall/store/schema"
)

// access is the combined or common log of nginx and Apache.
var access = &Format{Name: "access", recognises: isAccess, parse: parseAccess}

var (
	errAccess    = errors.New("the line is not in the combined or common log format")
	errCutQuotes = errors.New("the line is cut off inside quotes")
)

type request struct {
	ip, user, time, method, target, status, referrer, agent string
}

func isAccess(line string) bool {
	var r request
	return r.read(line) == nil
}

func (r *request) read(line string) (err error) {
	client, rest, _ := strings.Cut(line, "[")
	r.ip, client, _ = strings.Cut(strings.TrimSpace(client), " ")
	if strings.Count(r.ip, ":") == 1 && strings.Count(client, " ") > 1 { // Apache's vhost_combined begins with host:port
		r.ip, client, _ = strings.Cut(client, " ")
	}
	_, r.user, _ = strings.Cut(client, " ")
	if r.time, rest, _ = strings.Cut(rest, "]"); r.user == "" || !strings.HasPrefix(rest, ` "`) {
		return errAccess
	}
	if r.target, rest, err = quoted(rest); err != nil {
		return err
	}
	r.method, r.target, _ = strings.Cut(r.target, " ")
	if protocol := strings.LastIndexByte(r.target, ' '); protocol >= 0 {
		r.target = r.target[:protocol]
	}
	if len(rest) < len(" 200 0") || rest[4] != ' ' || rest[1]-'0' > 9 {
		return errAccess
	}
	r.status = rest[1:4]
	if r.referrer, rest, err = quoted(rest); err != nil {
		return err
	}
	r.agent, _, err = quoted(rest)
	return err
}

// quoted returns the next quoted field, if there is one, still escaped.
func quoted(text string) (field, rest string, err error) {
	_, text, found := strings.Cut(text, `"`)
	for end := 0; found; end++ {
		quote := strings.IndexByte(text[end:], '"')
		if quote < 0 {
			return "", "", errCutQuotes
		}
		end += quote
		if end == 0 || text[end-1] != '\\' || (end-len(strings.TrimRight(text[:end], `\`)))%2 == 0 {
			return text[:end], text[end+1:], nil
		}
	}
	return "", "", nil
}

type fileKind int

const (
	document fileKind = iota
	style
	image
	otherAsset
)

func kindOf(page string) fileKind {
	switch strings.ToLower(path.Ext(page)) {
	case ".css":
		return style
	case ".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".avif":
		return image
	case ".js", ".map", ".woff", ".woff2", ".ttf", ".eot", ".otf":
		return otherAsset
	}
	return document
}

func parseAccess(p *Parser, record string) error {
	var r request
	if err := r.read(record); err != nil {
		return err
	}
	_, page, query := splitURL(r.target)
	switch {
	case r.method != "GET" || page == "":
		return Skip("not a GET")
	case r.status[0] != '2' && r.status != "304":
		return Skip("not answered 2xx or 304")
	case kindOf(page) != document:
		return Skip("styles, scripts, images and fonts")
	}
	agent := enrich.AgentOf(r.agent)
	if agent.Bot && !p.Options.KeepBots {
		return Skip("bots")
	}
	e := p.add(&nothingShared)
	e.Name, e.IP, e.Page, e.User = schema.PageView, r.ip, p.unescape(page), p.visitor(&r)
	if e.User == r.user {
		e.Account = r.user
	}
	if len(r.agent) > 1 {
		agent.Describe(&e.Event)
	}
	if r.referrer != "-" {
		e.Referrer = p.unescape(r.referrer)
	}
	e.Channel = cmp.Or(p.parameter(query, "utm_source"), p.outsideHost(e.Referrer))
	var err error
	e.Time, err = p.time("the time", r.time)
	return err
}

func (p *Parser) visitor(r *request) string {
	if r.user != "-" && r.user != `""` {
		return r.user
	}
	var sum [8]byte
	binary.BigEndian.PutUint64(sum[:], xxh3.HashStringSeed(r.ip, xxh3.HashString(r.agent)))
	return p.keep(hex.AppendEncode(p.scratch, sum[:]), len(p.scratch), "")
}
