package stream

import (
	"fmt"
	"runtime/debug"
)

// Safely turns a task's panic into an error. Outside a request's own goroutine it would end the whole server.
func Safely(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return task()
}
