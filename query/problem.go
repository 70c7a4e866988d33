package query

import (
	"errors"
	"fmt"
)

// ParamError says what is wrong with a parameter.
type ParamError struct {
	Param   string
	Problem Problem
}

func (e *ParamError) Error() string { return e.Param + ": " + e.Problem.Error() }

// Problem keeps a message's format apart from its arguments, so that a page can translate it.
type Problem struct {
	Format string
	Args   []any
}

func (p Problem) Error() string { return fmt.Sprintf(p.Format, p.Args...) }

// Problemf returns a fault of the question, for which the caller names the parameter.
func Problemf(format string, args ...any) Problem { return Problem{format, args} }

// Invalid returns a *ParamError.
func Invalid(param, format string, args ...any) error {
	return &ParamError{Param: param, Problem: Problemf(format, args...)}
}

// IsProblem reports whether an error is a fault of the question, and not a failure to answer it.
func IsProblem(err error) bool {
	_, is := errors.AsType[Problem](err)
	return is
}
