package stream

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// ErrPanic marks the errors that Safely makes.
var ErrPanic = errors.New("panic")

// Safely turns a task's panic into an error. Outside a request's own goroutine it would end the whole server.
func Safely(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrPanic, cause, debug.Stack())
		}
	}()
	return task()
}
