package format_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/bench/traffic"
	"footfall/etl/format"
	"footfall/store"
)

const (
	columnNames = "user,time,event,page,channel,value\n"
	userAndTime = "user1234567,2025-03-01 10:00:00,"
	whatAndWhy  = "purchase,/products/garden/1234,newsletter,"
)

// usual holds a line of each kind of table and of JSON lines, all with the same content.
var usual = []example{
	{name: "csv", text: columnNames + userAndTime + whatAndWhy + "1200.50\n"},
	{name: "csv-thousands", text: columnNames + userAndTime + whatAndWhy + `"$1,200.50"` + "\n"},
	{name: "csv-month-names", text: columnNames + `user1234567,"Mar 1, 2025 10:00 AM",` + whatAndWhy + "1200.50\n"},
	{name: "semicolons", text: strings.ReplaceAll(columnNames+"user1234567,25.03.2025 10:00:00,"+whatAndWhy, ",", ";") + "1.200,50 €\n"},
	{name: "aligned", text: "user         time                 event     page                   channel       value\n" +
		"user1234567  2025-03-01 10:00:00  purchase  /products/garden/1234  newsletter  1200.50\n"},
	{name: "spaces", text: strings.ReplaceAll(columnNames+userAndTime+whatAndWhy, ",", " ") + "1200.50\n"},
	{name: "jsonl", text: `{"user":"user1234567","time":"2025-03-01T10:00:00Z","event":"purchase","page":"/products/garden/1234","channel":"newsletter","value":1200.50}` + "\n"},
	{name: "weblog", text: "192.0.2.1," + userAndTime + "/products/garden/1234\n"},
	{name: "access", text: request("-", "GET /products/garden/1234", `200 5120 "https://search.example/" "`+firefox+`"`)},
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkFormats gives the CPU time for a byte of each format, from its text to the columns that are sent.
func BenchmarkFormats(b *testing.B) {
	others := slices.DeleteFunc(slices.Clone(examples), func(e example) bool {
		return slices.Contains([]string{"table", "jsonl", "weblog", "access"}, e.format)
	})
	for _, example := range slices.Concat(usual, others) {
		b.Run(example.name, func(b *testing.B) {
			plan, err := prepare(example.text, format.Options{})
			require.NoError(b, err)
			record := slices.Collect(records(plan, example.text))[0]
			parser, block := plan.NewParser(), (&store.Project{Location: time.UTC}).NewBlock()
			start := cpuTime(b)
			for b.Loop() {
				events, err := parser.Parse(record[:plan.Cutter.Record(record)])
				if err != nil {
					b.Fatal(err)
				}
				for i := range events {
					events[i].AddTo(block)
				}
				if block.Len() > 20_000 {
					block = block.Reuse()
				}
			}
			b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N*len(record)), "cpu-ns/byte")
		})
	}
}

// BenchmarkWideJSON gives the CPU time for reading a line with some thirty properties, which vary from line to line.
func BenchmarkWideJSON(b *testing.B) {
	var text []byte
	for n := range uint64(4000) {
		random := traffic.Mix(n)
		name := traffic.CommonEvents[max(0, int(random>>32%12)-5)]
		text = fmt.Appendf(text, `{"event_id":"%032x","event":%q,"ts":"2025-03-01T10:%02d:00.123Z","anonymous_id":"v-%x",`+
			`"session_id":"s-%[4]x","page":"/catalog/page-%d","os":"android","city":"city-%[5]d","version":"4.2.0"`,
			random, name, n%60, random, random>>32%200)
		text = append(traffic.AppendProperties(text, name, traffic.Seeds{n, n, n}), "}\n"...)
	}
	lines := slices.Collect(strings.Lines(string(text)))
	plan, err := prepare(string(text), format.Options{})
	require.NoError(b, err)
	parser, start := plan.NewParser(), cpuTime(b)
	for n := 0; b.Loop(); n++ {
		if _, err := parser.Parse(lines[n%len(lines)]); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N), "cpu-ns/line")
}
