package stream

import "footfall/query"

// mostOverflow is how many times its size a range may hold once it cannot be divided, before memory would run out.
const mostOverflow = 8

// ErrTooBusy refuses a question for which one user or unit has too many events.
var ErrTooBusy = query.Invalid("filter",
	"one user or unit has too many events to follow; choose a shorter range, or filter it out")
