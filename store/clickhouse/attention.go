package clickhouse

import (
	"sync"
	"sync/atomic"
	"time"
)

// A small batch or build costs about as much as a large one. So when many projects are written to, those that nobody
// reads are brought up to date less often, which keeps the total work level.
const (
	// Recently is how long a project counts as read, or as written to.
	Recently = 2 * time.Minute
	// Each project that is written to, beyond the first few, adds a step to the delay.
	fewProjects, delayStep, longestDelay = 4, 2 * time.Second, time.Minute
)

// Attention knows which projects are being read through this process.
type Attention struct {
	// written counts the projects that were recently written to, while background jobs run.
	written  atomic.Int64
	lastRead sync.Map // time.Time by project name
}

// Delay is how long background work on a project may be put off.
func (a *Attention) Delay(project string) time.Duration {
	if last, ok := a.lastRead.Load(project); ok && time.Since(last.(time.Time)) < Recently {
		return 0
	}
	return min(time.Duration(max(a.written.Load()-fewProjects, 0))*delayStep, longestDelay)
}

// NoteRead ends a project's delay, and reports whether it had one.
func (a *Attention) NoteRead(project string) (delayed bool) {
	delayed = a.Delay(project) > 0
	a.lastRead.Store(project, time.Now())
	return delayed
}

// NoteWritten says how many projects were recently written to.
func (a *Attention) NoteWritten(projects int) { a.written.Store(int64(projects)) }
