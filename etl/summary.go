package etl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Summary counts what a load stored.
type Summary struct {
	// Number identifies the load for Unload. It is 0 if there was nothing new.
	Number        uint64
	Lines, Events int64
	KnownUsers    int64
	// Earlier counts the lines that other loads had brought, and Repeats the events whose id was there already.
	Earlier, Repeats int64
	// Shared counts the events that other files had brought, which count once.
	Shared int64
	// Withheld counts the events that had expired, or whose user was erased.
	Withheld int64
	// Replaced counts the events of earlier versions that gave way.
	Replaced int64
	// Mended counts the lines that an earlier load had rejected.
	Mended            int64
	Skipped, Rejected Reasons
	// Example holds a rejected line for each reason.
	Example map[string]Reject
}

// Reasons counts lines by reason.
type Reasons map[string]int64

// Total is the number of lines.
func (r Reasons) Total() (total int64) {
	for _, count := range r {
		total += count
	}
	return total
}

// Ranked lists the reasons, the most frequent first.
func (r Reasons) Ranked() []string {
	return slices.SortedFunc(maps.Keys(r), func(a, b string) int {
		return cmp.Or(cmp.Compare(r[b], r[a]), cmp.Compare(a, b))
	})
}

func (s Summary) clone() Summary {
	s.Skipped, s.Rejected, s.Example = maps.Clone(s.Skipped), maps.Clone(s.Rejected), maps.Clone(s.Example)
	return s
}

func (s *Summary) add(p *parsedChunk) {
	if s.Example == nil {
		s.Skipped, s.Rejected, s.Example = Reasons{}, Reasons{}, map[string]Reject{}
	}
	s.Lines += p.Lines
	s.Events += p.Events
	s.KnownUsers += int64(len(p.known))
	s.Mended += int64(len(p.mended))
	for reason, count := range p.skipped {
		s.Skipped[string(reason)] += count
	}
	for _, reject := range p.rejects {
		if s.Rejected[reject.Reason]++; s.Rejected[reject.Reason] == 1 {
			s.Example[reject.Reason] = reject
		}
	}
}

func (s Summary) String() string {
	var text strings.Builder
	row := func(label string, count int64) { fmt.Fprintf(&text, "%-20s %13s\n", label, humanize.Comma(count)) }
	optional := func(label string, count int64) {
		if count > 0 {
			row(label, count)
		}
	}
	row("Lines read", s.Lines)
	optional("Lines loaded before", s.Earlier-s.Mended)
	optional("Lines mended", s.Mended)
	row("Events stored", s.Events)
	optional("Also in other files", s.Shared)
	optional("Events replaced", s.Replaced)
	optional("Repeated event ids", s.Repeats)
	optional("Expired or erased", s.Withheld)
	optional("Known users", s.KnownUsers)
	row("Lines skipped", s.Skipped.Total())
	for _, reason := range s.Skipped.Ranked() {
		fmt.Fprintf(&text, "%34s  %s\n", humanize.Comma(s.Skipped[reason]), reason)
	}
	row("Lines rejected", s.Rejected.Total())
	for _, reason := range s.Rejected.Ranked() {
		example := s.Example[reason]
		fmt.Fprintf(&text, "%34s  %s\n%36s%s\n", humanize.Comma(s.Rejected[reason]), reason, "",
			strings.TrimSpace(fmt.Sprintf("first at %s:%d  %s", shortName(example.Name), example.Line, example.Detail)))
	}
	return text.String()
}
