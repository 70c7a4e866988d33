package collect

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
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

// eachLine calls visit with the events of each line that is not blank, or the reason for rejecting it.
func eachLine(r *request, around format.Surroundings, visit func(number int, line []byte, events []format.Event, err error)) error {
	plan, err := format.Prepare("", format.Options{Format: "jsonl"}, around)
	if err != nil {
		return err
	}
	parser, number := plan.NewParser(), 0
	parser.DefaultTime = r.received
	for line := range bytes.Lines(r.body) {
		number++
		events, err := parser.Parse(borrow(line))
		if _, skipped := errors.AsType[format.Skip](err); !skipped {
			visit(number, bytes.TrimSpace(line), events, err)
		}
	}
	return nil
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
	err := eachLine(r, format.Surroundings{Location: time.UTC}, func(number int, _ []byte, _ []format.Event, err error) {
		if err == nil {
			answer.Accepted++
		} else if answer.Rejected++; answer.Rejected <= maxProblemsTold {
			answer.Problems = append(answer.Problems, lineProblem{number, err.Error()})
		}
	})
	switch {
	case err != nil:
		return nil, err
	case answer.Accepted == 0 && answer.Rejected > 0:
		first := answer.Problems[0]
		return nil, refuse(http.StatusBadRequest, "send one JSON object a line, with a user and an event; line %d: %s", first.Line, first.Reason)
	}
	return json.Marshal(answer)
}

func (in *intake) readLines() error {
	return eachLine(in.request, in.around, func(number int, line []byte, events []format.Event, err error) {
		if err != nil {
			in.reject(number, line, err)
		}
		for i := range events {
			e := &events[i]
			e.Seq, e.Source = in.request.seq(number), in.source
			if e.AddTo(in.block); e.OnlyIdentifies {
				e.Name = ""
			}
			in.noteArrival(&e.Event)
		}
	})
}
