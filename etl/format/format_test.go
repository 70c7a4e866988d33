package format_test

import (
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/store/schema"
)

const (
	firefox   = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Gecko/20100101 Firefox/128.0"
	appHeader = `"sdk_ver":"1","time_zone":"0","commit_id":"c","commit_time":"1740823200000","pid":"p","app_token":"t","app_id":"a",` +
		`"device_id":"d","device_id_type":"mac","release_channel":"store","app_ver_name":"2.0","app_ver_code":"7","os_name":"Android",` +
		`"os_ver":"14","language":"en","country":"NO","manufacture":"acme","device_model":"one","resolution":"1x1","android_id":"A","account":"none"`
	appFields = "user=A platform=android os=android os_version=14 version=2.0 channel=store country=NO device_brand=acme device_model=one"
)

func request(user, target, rest string) string {
	return `192.0.2.1 - ` + user + ` [01/Mar/2025:11:00:00 +0100] "` + target + ` HTTP/1.1" ` + rest + "\n"
}

type example struct {
	name, format, text string
	options            format.Options
	// want has a line for each event, skipped line or rejected line.
	want []string
}

var examples = []example{
	{name: "csv", format: "table", text: "User ID,TS,Action,Note,price\n 007 ,2025-03-01 10:00,buy,\"a,\n\"\"b\"\"\",\"1,200.50\"\nb,2025-03-01 10:00,\"stray\nc,2025-03-01 10:00,\"open\"\nd,2025-03-01,x,,,extra\ne,2025-03-01",
		want: []string{"10:00:00 event=buy user=007 value=1200500000 Note:a,\n\"b\"", "a quoted cell is not closed", "10:00:00 event=open user=c", "the row has more cells than the header", "the last line is cut off"}},
	{name: "spreadsheet", format: "table", text: "Date: March;;;\n\nDate;Time;uid;Page;Amount\n01.03.2025;10:00;a;/;1.200\n;;;;\n25.03.2025;9:30 PM;b;/;0,5\n",
		want: []string{"10:00:00 event=page_view page=/ user=a value=1200000000 Date:01.03.2025", "blank", "21:30:00 event=page_view page=/ user=b value=500000 Date:25.03.2025"}},
	{name: "decimal commas in properties", format: "table", text: "user;time;event;a;b;c;d;e\nu;2025-03-01 10:00;e;4,90;-1.200,5;1.200;10.100.200.100;1,2,3\n",
		want: []string{"10:00:00 event=e user=u a:4.90 b:-1200.5 c:1.200 d:10.100.200.100 e:1,2,3"}},
	{name: "points in properties", format: "table", text: "user;time;event;value;a;b\nu;2025-03-01 10:00;e;0,5;1.200;10.100.200.100\n",
		want: []string{"10:00:00 event=e user=u value=500000 a:1200 b:10.100.200.100"}},
	{name: "thousands in properties", format: "table", text: "user,time,event,a,b,c\nu,2025-03-01 10:00,e,\"1,200.50\",\"101,205\",1.200\n",
		want: []string{"10:00:00 event=e user=u a:1200.50 b:101,205 c:1.200"}},
	{name: "aligned", format: "table", text: "user  time                 city      event\na     2025-03-01 10:00:00  New York  open\nb     2025-03-01 10:00:00            open\n",
		want: []string{"10:00:00 event=open user=a city=New York", "10:00:00 event=open user=b"}},
	{name: "aligned with long names", format: "table", text: "User ID  Event Time           Event Name  Amount\nzoë      2025-03-01 10:00:00  Sign up      12.50\nb        2025-03-01 10:00:00  Buy\n",
		want: []string{"10:00:00 event=Sign up user=zoë value=12500000", "10:00:00 event=Buy user=b"}},
	{name: "spoilt by a spreadsheet", format: "table", text: "user,time,event\na,2025-03-01 10:00,e\n1.23457E+18,2025-03-01,e\nTotal,,2\n",
		want: []string{"10:00:00 event=e user=a", `a spreadsheet has rounded the id, which would merge users or orders: export the column again as text (user: "1.23457E+18")`, "the time is missing"}},
	{name: "columns", format: "table", text: "a\tx\t1740823200\te_pv\nb\tx\t1740823200\te_cs\n", options: format.Options{Columns: []string{"user", "-", "time", "en"}},
		want: []string{"10:00:00 event=page_view user=a", "10:00:00 event=payment"}},
	{name: "weblog with a header", format: "table", text: "ip,user,time,page,tag1\n192.0.2.1,a,2025-03-01 10:00:00,/,\n",
		want: []string{"10:00:00 event=page_view page=/ user=a ip=192.0.2.1"}},
	{name: "weblog", format: "weblog", text: "192.0.2.1,a,2025-03-01 10:00:00,/a,b\r\n192.0.2.1,a,1970-01-01 10:00:00,/\n192.0.2.1,a,2999-01-01 10:00:00,/\n",
		want: []string{"10:00:00 event=page_view page=/a,b user=a ip=192.0.2.1", `the time is before 1980 (the time: "1970-01-01 10:00:00")`, `the time is more than a day ahead (the time: "2999-01-01 10:00:00")`}},
	{name: "jsonl", format: "jsonl", text: `{"id":1,"uid":null,"device_id":"d","ts":1740823200,"event":"\u00e9\ud83d\ude00","a":{"b":[1, 2]},"duration":1.5}
{"user":"u","anonymous_id":"v","ts":1740823200,"traits":{"plan":"pro"}}
{"user":"u","uid":"w","ts":1740823200,"event":"e"}
`, want: []string{"10:00:00 event=é😀 user=d duration=1500 id:1 a.b:[1, 2]", "10:00:00 user=u identifies v [{plan pro}]", `both "user" and "uid" could be the user: choose one with --map user=COLUMN`}},
	{name: "access", format: "access", text: request("-", "GET /a.CSS?v=1", `200 1 "https://www.shop.example/" "`+firefox+`"`) +
		request("ann", `GET /caf\xC3\xA9?x=1`, `304 - "https://shop.example/" "`+firefox+`" 0.003`) +
		request("ann", "GET /?utm_source=spring%20sale", `200 1`) + request("ann", "GET /", `200 1 "https://Search.example:8443/?q=\"" "-"`) +
		request("-", "POST /", "200 1") + request("-", "GET /", "404 1") + request("-", "GET /", `200 1 "-" "Examplebot/1.0"`) + request("-", "GET /", `200 1 "-" "Moz`),
		want: []string{
			"styles, scripts, images and fonts",
			"10:00:00 event=page_view page=/café referrer=https://shop.example/ user=ann account=ann ip=192.0.2.1 os=windows os_version=10 browser=Firefox",
			"10:00:00 event=page_view page=/ user=ann account=ann ip=192.0.2.1 channel=spring sale utm_source:spring sale",
			`10:00:00 event=page_view page=/ referrer=https://Search.example:8443/?q=" user=ann account=ann ip=192.0.2.1 channel=search.example`,
			"not a GET", "not answered 2xx or 304", "bots", "the line is cut off inside quotes",
		}},
	{name: "app", format: "app", text: `{"header":{` + appHeader + `,"net_type":"3"},"events":"1740823100000\u00010\u0001launch\u0001\n"}` + "\n" + `{"header":{` + appHeader + "}}\n",
		want: []string{"10:00:00 event=app_upload " + appFields + " and 13 properties", "09:58:20 event=launch " + appFields, "net_type is missing"}},
	{name: "app-clean", format: "app-clean", text: strings.ReplaceAll(`1,0,c,2025-03-01 10:00:00,p,t,a,d,mac,store,2.0,7,android,14,en,NO,acme,one,1x1,3,null,\N,,A,,,,,,,null,A`, ",", "\x01") + "\n",
		want: []string{"10:00:00 event=app_upload " + appFields + " and 13 properties"}},
	{name: "beacon", format: "beacon", text: "192.0.2.1^A1740823200.250^Ah^A/b.gif?en=e_e&ac=play&ca=video&u_ud=u&p_url=http%3A%2F%2Fh%2Fa%3Fb&tt=100%\n" +
		"192.0.2.1\x011740823200.000\x01h\x01/b.gif?en=e_cs&u_mid=m&oid=7&cua=2.5\n",
		want: []string{"10:00:00.25 event=play page=/a user=u ip=192.0.2.1 category:video title:100%", "10:00:00 event=payment account=m ip=192.0.2.1 value=2500000 order_id:7"}},
	{name: "mall", format: "mall", text: `{"common":{"mid":"m","os":"iOS 17.1"},"ts":1740823200000,"page":{"page_id":"home","during_time":900},` +
		`"displays":[{"item":"4","order":1}],"actions":[{"action_id":"cart_add","item":"5","ts":1740823201000}],"err":{"error_code":9}}` + "\n",
		want: []string{
			"10:00:00 event=page_view page=home user=m platform=ios os=ios os_version=17.1 duration=900 entry",
			"10:00:00 event=impression page=home item=4 user=m platform=ios os=ios os_version=17.1 order:1",
			"10:00:01 event=cart_add page=home item=5 user=m platform=ios os=ios os_version=17.1",
			"10:00:00 event=error page=home user=m platform=ios os=ios os_version=17.1 error_code:9",
		}},
	{name: "bundle", format: "bundle", text: `1740823200.1#192.0.2.1#1#200#{\"deviceId\":\"d\",\"appEventLogs\":[{\"createdAtMs\":1740823200000,\"eventId\":\"skip\",\"musicID\":\"#1 \\\"x\\\"\",\"mark\":\"-2\"}]}
1740823200.1#192.0.2.1#1#200#{"deviceId":"d","pageLogs":[{"createdAtMs":1740823200000,"pageId":"a\\b","stayDurationSecs":"3"}]}
1740823200.1#192.0.2.1#1#200#
`, want: []string{`10:00:00 event=skip item=#1 "x" user=d ip=192.0.2.1 value=-2000000`, `10:00:00 event=page_view page=a\b user=d ip=192.0.2.1 duration=3000`, "with an empty body"}},
}

func records(plan *format.Plan, text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text[plan.Start:]; rest != "" && yield(input.First(plan.Cutter, rest)); {
			rest = rest[len(input.First(plan.Cutter, rest)):]
		}
	}
}

func prepare(text string, options format.Options) (*format.Plan, error) {
	plan, err := format.Prepare(text, options, format.Surroundings{Location: time.UTC})
	if err != nil {
		return nil, err
	}
	all := func(yield func(string, error) bool) {
		records(plan, text)(func(record string) bool { return yield(record, nil) })
	}
	plan.FindSites(all)
	return plan, plan.Survey(all, false)
}

func describe(e format.Event) string {
	text := e.Time.UTC().Format("15:04:05.999")
	add := func(present bool, format string, args ...any) {
		if present {
			text += " " + fmt.Sprintf(format, args...)
		}
	}
	for _, field := range schema.Fields {
		add(*field.Of(&e.Event) != "", "%s=%s", field.Name, *field.Of(&e.Event))
	}
	add(e.HasValue, "value=%d", e.Value)
	add(e.HasDuration, "duration=%d", e.DurationMS)
	add(e.Entry, "entry")
	add(e.OnlyIdentifies, "identifies %s %v", e.Anonymous, e.Traits)
	add(len(e.Props) > 5, "and %d properties", len(e.Props))
	for _, prop := range e.Props {
		add(len(e.Props) <= 5, "%s:%s", prop.Name, prop.Value)
	}
	return text
}

func TestFormats(t *testing.T) {
	for _, example := range examples {
		t.Run(example.name, func(t *testing.T) {
			name, got := readAll(t, example.text, example.options)
			assert.Equal(t, example.format, name)
			assert.Equal(t, example.want, got)
		})
	}
}

func TestRefusalsNameTheOption(t *testing.T) {
	for text, option := range map[string]string{
		"user,time,event\na,03/04/2025,e\n":                                 "--date-order",
		"user,time,event\na,03/04/2025,e\na,13/04/2025,e\na,04/13/2025,e\n": "--date-order",
		"user;time;event;value\na;2025-03-01;e;1.200\n":                     "--decimal",
		"user,uid,time,event\na,b,2025-03-01,e\n":                           "--map user=",
		"user,time\na,2025-03-01\n":                                         "--set event=",
		"a,2025-03-01,e\n":                                                  "--columns",
		"user,time,event\na,2025-03-01,e\nb,2025-03-01,K\xf6ln\n":           "--encoding",
		`{"who":"a","time":"2025-03-01","event":"e"}`:                       "--map user=",
	} {
		_, err := prepare(text, format.Options{})
		assert.ErrorContains(t, err, option, text)
	}
}

func TestAConstantThatALogCannotTakeIsRefused(t *testing.T) {
	_, err := prepare("192.0.2.1,a,2025-03-01 10:00:00,/\n", format.Options{Set: map[string]string{"is_new": "0"}})
	assert.ErrorContains(t, err, "--set is_new")
}

func TestALateDateSettlesTheOrder(t *testing.T) {
	plan, err := prepare("user,time,event\n"+strings.Repeat("a,03/04/2025,e\n", 40_000)+"a,03/25/2025,e\n", format.Options{})
	require.NoError(t, err)
	assert.EqualValues(t, "mdy", plan.Options.DateOrder)
}

func TestAWorkbookWithDateAndTimeApart(t *testing.T) {
	workbook := format.Surroundings{Location: time.UTC, Epoch: time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)}
	plan, err := format.Prepare("user,date,time,event\n", format.Options{}, workbook)
	require.NoError(t, err)
	events, err := plan.NewParser().Parse("a,45717,0.4166666666666667,buy\n")
	require.NoError(t, err)
	assert.Equal(t, "2025-03-01T10:00:00Z", events[0].Time.UTC().Format(time.RFC3339Nano))
}

func FuzzParse(f *testing.F) {
	for _, example := range examples {
		f.Add(example.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range append(format.Names(), "") {
			plan, _ := prepare(text, format.Options{Format: name})
			if plan == nil {
				continue
			}
			parser, whole := plan.NewParser(), 0
			for plan.Cutter.Record(text[whole:]) > 0 {
				whole += plan.Cutter.Record(text[whole:])
			}
			require.Equal(t, whole, plan.Cutter.Whole(text))
			for record := range records(plan, text) {
				events, _ := parser.Parse(record)
				require.LessOrEqual(t, len(events), len(record), "each event needs a position of its own")
				for _, e := range events {
					require.True(t, utf8.ValidString(describe(e)) && e.Time.Year() >= 1979 && (e.Name != "" || e.OnlyIdentifies), describe(e))
				}
			}
		}
	})
}
