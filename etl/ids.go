package etl

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/store/schema"
)

const (
	// idSample is how much of a file shows what its ids are. The store guards against counters that it hides.
	idSample = 256 << 10
	// retryTime is how much later a sender may have repeated an event, without that saying anything of its ids.
	retryTime = time.Minute
	// numberedRows is how many rows must count up for a column to number them.
	numberedRows = 100
)

// firstEvents yields the events at the beginning of a table or of JSON lines, each with the number of its record.
func firstEvents(plan *format.Plan, sample string) iter.Seq2[int, *format.Event] {
	return func(yield func(int, *format.Event) bool) {
		parser, rest := plan.NewParser(), sample[plan.Start:]
		for row := 0; rest != "" && len(sample)-len(rest) < plan.Start+idSample; {
			record := input.First(plan.Cutter, rest)
			events, _ := parseSafely(parser, record)
			if rest = rest[len(record):]; len(events) > 0 && !yield(row, &events[0]) {
				return
			}
			if strings.Trim(record, " \t\r\n,;") != "" {
				row++
			}
		}
	}
}

// hasFalseIDs reports whether the column of event ids repeats across users, events, items or times, as a counter
// does, or the id of a concert or an order. Another tool's export is known to have real ones.
func hasFalseIDs(plan *format.Plan, sample string) bool {
	isID := func(c format.Column) bool { return c.Field == "id" }
	if plan.Name != "table" && plan.Name != "jsonl" || !slices.ContainsFunc(plan.Columns, isID) {
		return false
	}
	type use struct {
		action uint64
		value  int64
		time   time.Time
	}
	first, reused := map[uint64]use{}, 0
	for _, e := range firstEvents(plan, sample) {
		if e.ID == "" || e.OnlyIdentifies {
			continue
		}
		this := use{schema.Key(e.User + "\x00" + e.Anonymous + "\x00" + e.Name + "\x00" + e.Item), e.Value, e.Time}
		if earlier, seen := first[schema.Key(e.ID)]; !seen {
			first[schema.Key(e.ID)] = this
		} else if earlier.action != this.action || earlier.value != this.value ||
			this.time.Sub(earlier.time).Abs() >= retryTime {
			reused++
		}
	}
	return 100*reused > len(first)
}

// withoutIDs has the column of event ids read as a property.
func withoutIDs(plan *format.Plan) format.Options {
	options := plan.Options
	options.Format, options.Map = plan.Name, map[string]string{}
	maps.Copy(options.Map, plan.Options.Map)
	maps.DeleteFunc(options.Map, func(field, _ string) bool { return strings.EqualFold(field, "id") })
	options.Map["id"] = format.NoColumn
	return options
}

// numbersRows reports whether a column named id counts the rows, from 0 or 1.
func numbersRows(plan *format.Plan, sample string) bool {
	column := slices.IndexFunc(plan.Columns, func(c format.Column) bool { return strings.EqualFold(c.Name, "id") })
	if column < 0 {
		return false
	}
	starts := []int{0, 1}
	for row, e := range firstEvents(plan, sample) {
		starts = slices.DeleteFunc(starts, func(start int) bool {
			return !slices.Contains(e.Props, schema.Prop{Name: plan.Columns[column].Name, Value: strconv.Itoa(start + row)})
		})
		if len(starts) == 0 || row >= numberedRows {
			break
		}
	}
	return len(starts) > 0
}
