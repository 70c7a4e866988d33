package format

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"footfall/store/schema"
)

// beacon is ip^Aseconds^Ahost^A/any.gif?query, which nginx writes for a tracking pixel.
var beacon = &Format{Name: "beacon", recognises: beaconLine.MatchString, parse: parseBeacon}

var (
	beaconLine = regexp.MustCompile(`^[^\x01^]*(\^A|\x01)\d{9,}[.\d]*(\^A|\x01)[^\x01^]*(\^A|\x01)/`)
	errBeacon  = errors.New("the line is not ip^Atime^Ahost^Arequest")
)

func parseBeacon(p *Parser, record string) (err error) {
	separator := "^A"
	if strings.IndexByte(record, 1) >= 0 {
		separator = "\x01"
	}
	ip, rest, _ := strings.Cut(record, separator)
	at, rest, _ := strings.Cut(rest, separator)
	_, request, found := strings.Cut(rest, separator)
	if !found {
		return errBeacon
	}
	e := p.add(&nothingShared)
	e.IP = strings.TrimSpace(ip)
	if e.Time, err = p.time("the time", strings.TrimSpace(at)); err != nil {
		return err
	}
	_, query, _ := strings.Cut(strings.TrimSpace(request), "?")
	if query == "" {
		return Skip("without a query")
	}
	for pair := range strings.SplitSeq(query, "&") {
		name, text, _ := strings.Cut(pair, "=")
		if err := p.beaconParameter(e, name, p.unquery(text)); err != nil {
			return err
		}
	}
	if e.Name == "" {
		return missing("en")
	}
	if !nameByCode(e) && e.User == "" {
		return missing("u_ud")
	}
	return nil
}

var beaconProps = map[string]string{"tt": "title", "ca": "category", "oid": "order_id", "cut": "currency", "pt": "payment_method"}

func (p *Parser) beaconParameter(e *Event, name, text string) error {
	switch name {
	case "en":
		e.Name = text
	case "u_ud":
		e.User = text
	case "u_sd":
		e.Session = text
	case "u_mid":
		e.Account = text
	case "pl":
		e.Platform = text
	case "ver":
		e.Version = text
	case "b_iev":
		e.describe(text)
	case "p_url":
		p.readURL(e, text)
	case "p_ref":
		e.Referrer = text
	case "cua":
		return p.setValue(e, name, text)
	default:
		e.prop(cmp.Or(beaconProps[name], name), text)
	}
	return nil
}

var eventCodes = map[string]string{"e_l": "install", "e_pv": schema.PageView, "e_crt": "order", "e_cs": "payment", "e_cr": "refund"}

// nameByCode replaces an event's code by its name, and reports whether a server sent it, for no user.
func nameByCode(e *Event) (fromServer bool) {
	if fromServer = e.Name == "e_cs" || e.Name == "e_cr"; fromServer {
		e.User, e.Anonymous = "", ""
	}
	if e.Name != "e_e" {
		e.Name = cmp.Or(eventCodes[e.Name], e.Name)
	} else if action := slices.IndexFunc(e.Props, func(prop schema.Prop) bool { return prop.Name == "ac" }); action >= 0 {
		e.Name = e.Props[action].Value
		e.Props = slices.Delete(e.Props, action, action+1)
	}
	return fromServer
}
