package format

import (
	"errors"
	"net/netip"
	"strings"

	"footfall/store/schema"
)

// weblog is ip,user,time,page without a header.
var weblog = &Format{Name: "weblog", recognises: isWeblog, parse: parseWeblog}

var errWeblog = errors.New("the line is not ip,user,time,page")

func isWeblog(line string) bool {
	ip, _, at, page := weblogCells(line)
	_, err := netip.ParseAddr(ip)
	return err == nil && hasDigit(at) && page != ""
}

func weblogCells(line string) (ip, user, at, page string) {
	var cells [4]string
	for i := range 3 {
		cells[i], line, _ = strings.Cut(line, ",")
	}
	cells[3] = line
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); strings.HasPrefix(cells[i], `"`) {
			cells[i] = strings.Trim(cells[i], `"`)
		}
	}
	return cells[0], cells[1], cells[2], cells[3]
}

func parseWeblog(p *Parser, record string) (err error) {
	e := p.add(&nothingShared)
	var at string
	if e.IP, e.User, at, e.Page = weblogCells(record); e.Page == "" {
		return errWeblog
	}
	if e.User == "" {
		return missing("the user")
	}
	e.Name = schema.PageView
	p.readCampaignOfPage(e)
	e.Time, err = p.time("the time", at)
	return err
}
