package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/format"
)

// readAll describes each record of a text, and returns the format's name.
func readAll(t *testing.T, text string, options format.Options) (name string, got []string) {
	t.Helper()
	plan, err := prepare(text, options)
	require.NoError(t, err, text)
	parser := plan.NewParser()
	for record := range records(plan, text) {
		events, err := parser.Parse(record)
		if err != nil {
			got = append(got, err.Error())
		}
		for _, e := range events {
			got = append(got, describe(e))
		}
	}
	return plan.Name, got
}

func TestEveryServersLogGivesTheSamePageView(t *testing.T) {
	const target, referrer = "/caf%C3%a9?utm_source=news", "https://search.example/"
	tail := ` [01/Mar/2025:11:00:00 +0100] "GET ` + target + ` HTTP/1.1" 200 512 "` + referrer + `" "` + firefox + `"`
	_, want := readAll(t, "192.0.2.1 - -"+tail+"\n", format.Options{})
	require.Equal(t, []string{"10:00:00 event=page_view page=/café referrer=https://search.example/ user=b30129ac662ab013 " +
		"ip=192.0.2.1 os=windows os_version=10 channel=news browser=Firefox utm_source:news"}, want)

	iis := "#Software: IIS\n#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query cs-username c-ip cs(User-Agent) " +
		"cs(Referer) sc-status time-taken\n2025-03-01 10:00:00 10.0.0.9 GET /café utm_source=news - 192.0.2.1 " +
		strings.ReplaceAll(firefox, " ", "+") + " " + referrer + " 200 15"
	cloudFront := "#Version: 1.0\n#Fields: date time c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) " +
		"cs(User-Agent) cs-uri-query x-forwarded-for\n2025-03-01\t10:00:00\t192.0.2.1\tGET\tcdn.example\t/caf%25C3%25A9\t200\t" +
		referrer + "\t" + strings.ReplaceAll(firefox, " ", "%20") + "\tutm_source=news\t-"
	for _, log := range []struct{ format, text, logFormat string }{
		{format: "access", text: "shop.example 192.0.2.1 - -" + tail},
		{format: "access", text: "198.51.100.9:443 192.0.2.1 - -" + tail},
		{format: "access", text: "192.0.2.1 shop.example - -" + tail},
		{format: "access", text: "203.0.113.5, 192.0.2.1, 10.0.0.9 - -" + tail},
		{format: "access", text: "192.0.2.1,100.64.0.1 10.0.0.9 - -" + tail},
		{format: "access", text: "10.0.0.9 - -" + tail + ` "10.1.1.1, 192.0.2.1"`},
		{format: "access", text: "unix: - -" + tail + ` "192.0.2.1"`},
		{format: "access", text: "192.0.2.1 - -" + tail + ` "10.0.0.5:8080"`},
		{format: "access", text: "10.0.0.9 - -" + tail + ` "192.0.2.1:5123"`},
		{format: "access", text: "10.0.0.9 - -" + tail + " 192.0.2.1 0.003"},
		{format: "access", text: "192.0.2.1 - -" + tail + " 198.51.100.9"},
		{format: "access-json", text: fmt.Sprintf(`{"time":"2025-03-01T10:00:00Z","remote_addr":"10.0.0.9","method":"GET",`+
			`"path":"/caf%%C3%%a9","request_query":"utm_source=news","status":200,"http_referrer":%q,"agent":%q,`+
			`"http_cf_connecting_ip":"192.0.2.1","x_forward_for":"192.0.2.1, 198.51.100.9"}`, referrer, firefox)},
		{format: "access", text: "Mar  1 10:07:00 10.0.0.5 nginx[71]: 192.0.2.1 - -" + tail},
		{format: "access", text: "web-1  | 192.0.2.1 - -" + tail},
		{format: "w3c", text: iis},
		{format: "w3c", text: cloudFront},
		{format: "access-json", text: fmt.Sprintf(`{"level":"info","ts":1740823200.0,"logger":"http.log.access.log0",`+
			`"request":{"remote_ip":"10.0.0.9","client_ip":"192.0.2.1","method":"GET","uri":%q,`+
			`"headers":{"User-Agent":[%q],"Referer":[%q]}},"user_id":"","duration":7.5,"status":200,"resp_headers":{"Date":["x"]}}`,
			target, firefox, referrer)},
		{format: "access-json", text: fmt.Sprintf(`{"ClientHost":"192.0.2.1","ClientUsername":"-","DownstreamStatus":200,`+
			`"Duration":9,"RequestMethod":"GET","RequestPath":%q,"StartUTC":"2025-03-01T10:00:00Z","level":"info",`+
			`"request_Referer":%q,"request_User-Agent":%q,"time":"2025-03-01T10:00:09Z"}`, target, referrer, firefox)},
		{format: "access-json", text: fmt.Sprintf(`{"time":"01/Mar/2025:11:00:00 +0100","remote_addr":"10.0.0.9",`+
			`"request":"GET %s HTTP/2.0","status":"200","request_time":"3.2","http_referer":%q,"http_user_agent":%q,`+
			`"http_x_forwarded_for":"192.0.2.1"}`, target, referrer, firefox)},
		{
			format: "access", logFormat: `$time_local $http_x_forwarded_for $status $request|$http_referer|${http_user_agent}`,
			text: "01/Mar/2025:11:00:00 +0100 192.0.2.1, 10.0.0.9 200 GET " + target + " HTTP/1.1|" + referrer + "|" + firefox,
		},
		{
			format: "access", logFormat: `%t %D %{c}a %>s %m %U%q \"%{User-agent}i\" \"%{Referer}i\"`,
			text: "[01/Mar/2025:11:00:00 +0100] 52 192.0.2.1 200 GET " + target + ` "` + firefox + `" "` + referrer + `" more`,
		},
	} {
		name, got := readAll(t, log.text+"\r\n", format.Options{LogFormat: log.logFormat})
		assert.Equal(t, log.format, name, log.text)
		assert.Equal(t, want, got, log.text)
	}
	for _, start := range []string{"h2 2025-03-01T10:00:00.000000Z app/lb/1", "2025-03-01T10:00:00.000000Z lb"} {
		name, got := readAll(t, start+` 192.0.2.1:2817 10.0.0.1:80 0.000 0.001 0.000 200 200 34 366 "GET https://shop.example:443`+
			target+` HTTP/2.0" "`+firefox+`" - - arn "Root=1"`+"\n", format.Options{})
		assert.Equal(t, "elb", name)
		assert.Equal(t, []string{strings.Replace(want[0], " referrer="+referrer, "", 1)}, got)
	}
}

func TestWhatDoesNotFitAServersLogIsRejected(t *testing.T) {
	line := func(client, target, status string) string {
		return client + ` [01/Mar/2025:10:00:00 +0000] "GET ` + target + ` HTTP/1.1" ` + status + " 1\n"
	}
	const notCombined = "the line is not in the combined or common log format: describe it with --log-format"
	_, got := readAll(t, line("2001:db8::1 - Ann Lee", "/a%20b%2fc%ff", "200")+line("pc.example id ann", "/100%25%0a%e2%82%ac", "200")+
		line("- - -", "/", "200")+line("192.0.2.1 a b c", "/", "200")+line("192.0.2.1", "/", "200")+line("192.0.2.1 - -", "/", "2x0")+
		line("192.0.2.1 - -", "/app.mjs", "200")+line("192.0.2.1 - -", "/a.mp4", "200")+line("192.0.2.1 - -", "/stream/7", "206"),
		format.Options{})
	assert.Equal(t, []string{
		"10:00:00 event=page_view page=/a%20b%2fc%ff user=Ann Lee account=Ann Lee ip=2001:db8::1",
		"10:00:00 event=page_view page=/100%25%0a€ user=ann account=ann ip=pc.example",
		`the client's address is not an IP address or a host's name (address: "-")`, notCombined, notCombined,
		`the status is not a number of three digits (status: "2x0")`,
		"styles, scripts, images and fonts", "audio and video", "audio and video",
	}, got)

	const fields = "#Fields: date time c-ip cs-method cs-uri-stem sc-status\n"
	_, got = readAll(t, fields+"2025-03-01 10:00:00 192.0.2.1 POST / 200\n"+fields+"2025-03-01 10:00:00 192.0.2.1 GET /\n#Fields: date\n",
		format.Options{})
	assert.Equal(t, []string{
		"not a GET", "blank", "the line has another number of fields than #Fields names",
		"#Fields has changed: cut the file at this line, and load both parts",
	}, got)

	assert.EqualError(t, format.Options{LogFormat: "$remote_addr $uri"}.Check(), "--log-format lacks the time, the method, the status")
	_, err := prepare("#Fields: date time cs-method cs-uri-stem\n2025-03-01 10:00:00 GET /\n", format.Options{})
	assert.EqualError(t, err, "the log's #Fields line lacks the client's address, the status")
}

func TestTheAssetsOfFrameworksAreNoPages(t *testing.T) {
	for _, target := range []string{
		"/WebResource.axd?d=1", "/_next/image?url=a.png", "/manifest.json", "/bundles/jquery?v=" + strings.Repeat("a", 44),
	} {
		_, got := readAll(t, request("-", "GET "+target, `200 1 "-" "`+firefox+`"`), format.Options{})
		assert.Equal(t, []string{"styles, scripts, images and fonts"}, got, target)
	}
}

func TestEventsThatDescribeARequestStayJSONLines(t *testing.T) {
	const about = `"time":"2025-03-01T10:00:00Z","remote_addr":"192.0.2.1","method":"POST","uri":"/a","status":200}` + "\n"
	name, _ := readAll(t, `{"event":"call","user":"a",`+about, format.Options{})
	assert.Equal(t, "jsonl", name)
	name, _ = readAll(t, "{"+about, format.Options{Map: map[string]string{"user": "remote_addr", "page": "uri"}})
	assert.Equal(t, "jsonl", name)
}
