package collect

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"footfall/etl/format"
)

// Lines is one JSON object a line, read exactly as a jsonl file is.
var Lines = &Protocol{name: "api"}

const maxProblemsTold = 20

type lineProblem struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// newParser returns a parser for JSON lines, which also builds the events of SDKs.
func newParser(around format.Surroundings) (*format.Parser, error) {
	plan, err := format.Prepare("", format.Options{Format: "jsonl"}, around)
	if err != nil {
		return nil, err
	}
	return plan.NewParser(), nil
}

// eachLine calls visit with the events of each line that is not blank, or the reason for rejecting it.
func eachLine(r *request, p *format.Parser, visit func(number int, line string, events []format.Event, err error)) {
	number := 0
	p.DefaultTime = r.received
	for line := range strings.Lines(borrow(r.body)) {
		number++
		events, err := p.Parse(line)
		if _, skipped := errors.AsType[format.Skip](err); !skipped {
			visit(number, strings.TrimSpace(line), events, err)
		}
	}
}

// tryLines reads the lines ahead of storing them, so that the answer can name those that will be rejected.
func tryLines(r *request) ([]byte, error) {
	if bytes.Count(bytes.TrimSpace(r.body), []byte("\n")) >= maxItems {
		return nil, errManyItems
	}
	answer := struct {
		Accepted int           `json:"accepted"`
		Rejected int           `json:"rejected"`
		Problems []lineProblem `json:"problems,omitempty"`
	}{}
	parser, err := newParser(format.Surroundings{Location: time.UTC})
	if err != nil {
		return nil, err
	}
	eachLine(r, parser, func(number int, _ string, _ []format.Event, err error) {
		if err == nil {
			answer.Accepted++
		} else if answer.Rejected++; answer.Rejected <= maxProblemsTold {
			answer.Problems = append(answer.Problems, lineProblem{number, err.Error()})
		}
	})
	if answer.Accepted == 0 && answer.Rejected > 0 {
		first := answer.Problems[0]
		return nil, refuse(http.StatusBadRequest, "send one JSON object a line, with a user and an event; line %d: %s", first.Line, first.Reason)
	}
	return json.Marshal(answer)
}

func (in *intake) readLines() {
	eachLine(in.request, in.lines, func(number int, line string, events []format.Event, err error) {
		if err != nil {
			in.reject(number, line, err)
		}
		for i := range events {
			events[i].Seq = in.request.seq(number)
			in.add(&events[i])
		}
	})
}
