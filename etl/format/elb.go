package format

import (
	"regexp"
	"strings"
)

// elb is the access log of an application or a classic load balancer of AWS.
var elb = &Format{Name: "elb", recognises: elbStart.MatchString, parse: parseRequest, readRequest: readELB}

var (
	elbStart      = regexp.MustCompile(`^(\w+ )?\d{4}-\d\d-\d\dT[\d:.]+Z \S+ \S+:\d+ \S+ [-\d.]+ [-\d.]+ [-\d.]+ `)
	elbPattern, _ = parseLogFormat(`$time_iso8601 $balancer $remote_addr $target $in $inside $out $status ` +
		`$target_status $received $sent "$request" "$http_user_agent"`)
)

func readELB(_ *Parser, line string, r *request) error {
	if line != "" && line[0]-'0' > 9 { // an application load balancer begins with the protocol
		_, line, _ = strings.Cut(line, " ")
	}
	if err := elbPattern.read(line, r); err != nil {
		return err
	}
	// An IPv6 address has no brackets to set its port apart.
	r[addressPart] = r[addressPart][:max(strings.LastIndexByte(r[addressPart], ':'), 0)]
	return nil
}
