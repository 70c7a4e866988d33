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

// part is something that a web server logs about a request.
type part int

const (
	unusedPart part = iota
	addressPart
	forwardedPart
	// clientPart is the one address that a network in front names, and goes before the forwarded list.
	clientPart
	userPart
	timePart
	// loggedPart is when the line was written, which stands in for the time.
	loggedPart
	datePart
	// linePart is the whole request line. Without it there are the method and the target, or the path and its query.
	linePart
	methodPart
	targetPart
	pathPart
	queryPart
	statusPart
	referrerPart
	agentPart
	hostPart
	partCount
)

// partNames has nginx's variables, Apache's directives, W3C's fields and the JSON keys of Caddy and Traefik.
var partNames = func() map[string]part {
	all := map[string]part{}
	for part, names := range map[part]string{
		addressPart:   "remote_addr %h %a c-ip remote_ip client_ip clienthost",
		forwardedPart: "http_x_forwarded_for x_forwarded_for x-forwarded-for x_forward_for proxy_add_x_forwarded_for",
		clientPart:    "http_cf_connecting_ip cf_connecting_ip cf-connecting-ip http_true_client_ip true-client-ip",
		userPart:      "remote_user %u cs-username user_id clientusername",
		timePart:      "time_local time_iso8601 msec %t ts startutc",
		loggedPart:    "time timestamp @timestamp",
		datePart:      "date",
		linePart:      "request %r",
		methodPart:    "request_method method %m cs-method requestmethod",
		targetPart:    "request_uri cs-uri requestpath",
		pathPart:      "uri path %U cs-uri-stem",
		queryPart:     "args query_string request_query %q cs-uri-query",
		statusPart:    "status %s sc-status downstreamstatus",
		referrerPart:  "http_referer http_referrer referer referrer",
		agentPart:     "http_user_agent agent user_agent user-agent",
		hostPart:      "host vhost http_host %v %V cs-host x-host-header requesthost",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = part
		}
	}
	return all
}()

// request is a line of any web server's log. One set of rules makes page views of them all.
type request [partCount]string

func (r *request) set(part part, text string) {
	if text != "-" && text != "" {
		r[part] = text
	}
}

func (r *request) methodAndTarget() (method, target string) {
	if r[linePart] == "" {
		return r[methodPart], cmp.Or(r[targetPart], r[pathPart])
	}
	method, target, _ = strings.Cut(r[linePart], " ")
	if protocol := strings.LastIndexByte(target, ' '); protocol >= 0 {
		target = target[:protocol]
	}
	return method, target
}

type fileKind int

const (
	document fileKind = iota
	style
	image
	otherAsset
	media
)

func kindOf(page string) fileKind {
	switch strings.ToLower(path.Ext(page)) {
	case ".css":
		return style
	case ".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".avif", ".bmp":
		return image
	case ".js", ".mjs", ".cjs", ".wasm", ".map", ".webmanifest", ".woff", ".woff2", ".ttf", ".eot", ".otf", ".axd":
		return otherAsset
	case ".mp4", ".m4v", ".m4s", ".m4a", ".mov", ".webm", ".mp3", ".ogg", ".wav", ".flac", ".m3u8", ".mpd", ".vtt":
		return media
	}
	if strings.HasPrefix(page, "/_next/") || strings.HasPrefix(page, "/_nuxt/") || page == "/manifest.json" {
		return otherAsset
	}
	return document
}

const skipAsset = Skip("styles, scripts, images and fonts")

var errStatus = errors.New("the status is not a number of three digits")

// checkIsPage returns a Skip for a request that shows no page.
func checkIsPage(method, page, status string) error {
	switch kind := kindOf(page); {
	case len(status) > 3 || strings.Trim(status, "0123456789") != "":
		return fault(errStatus, "status", status)
	case method != "GET" || page == "":
		return Skip("not a GET")
	case len(status) < 3 || status[0] != '2' && status != "304":
		return Skip("not answered 2xx or 304")
	case kind != document && kind != media:
		return skipAsset
	case kind == media || status == "206" && path.Ext(page) == "": // players ask for ranges
		return Skip("audio and video")
	}
	return nil
}

func (p *Parser) nextRequest(record string) (*request, error) {
	p.request = request{}
	return &p.request, p.readRequest(p, strings.TrimRight(record, "\r\n"), &p.request)
}

func parseRequest(p *Parser, record string) error {
	r, err := p.nextRequest(record)
	if err != nil {
		return err
	}
	method, target := r.methodAndTarget()
	host, page, query := splitURL(target)
	if err := checkIsPage(method, page, r[statusPart]); err != nil {
		return err
	}
	query = cmp.Or(query, strings.TrimPrefix(r[queryPart], "?"))
	// ASP.NET's bundles have only their hash to tell them by.
	if len(query) == len("v=")+44 && strings.HasPrefix(query, "v=") {
		return skipAsset
	}
	agent := enrich.AgentOf(cmp.Or(r[agentPart], "-"))
	if agent.Bot && !p.Options.KeepBots {
		return Skip("bots")
	}
	e := p.add(&nothingShared)
	if e.IP, err = clientAddress(r[addressPart], cmp.Or(r[clientPart], r[forwardedPart])); err != nil {
		return err
	}
	e.Name, e.Page, e.Referrer = schema.PageView, p.decodePath(p.unescape(page)), p.unescape(r[referrerPart])
	if e.User, e.Account = r[userPart], r[userPart]; e.User == "" {
		e.User = p.visitor(e.IP, r[agentPart])
	}
	if len(r[agentPart]) > 1 {
		agent.Describe(&e.Event)
	}
	e.Page = p.withParameters(e.Page, query)
	if p.readCampaign(e, query); e.Channel == "" {
		e.Channel = p.outsideHost(e.Referrer, cmp.Or(r[hostPart], host))
	}
	e.Time, err = p.time("the time", cmp.Or(r[timePart], r[loggedPart]))
	return err
}

func (p *Parser) visitor(address, agent string) string {
	var sum [8]byte
	binary.BigEndian.PutUint64(sum[:], xxh3.HashStringSeed(address, xxh3.HashString(agent)))
	return p.keep(hex.AppendEncode(p.scratch, sum[:]), len(p.scratch), "")
}
