package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ErrPageParameters says what is wrong with a list of page parameters.
var ErrPageParameters = errors.New("name up to 20 query parameters, such as id,page, without ?, &, = or #")

var parameterName = regexp.MustCompile(`^[^?&=#]{1,100}$`)

// ParsePageParameters reads names with commas or spaces between.
func ParsePageParameters(text string) (names []string, err error) {
	for _, name := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		if !parameterName.MatchString(name) || len(names) > 20 {
			return nil, fmt.Errorf("page parameter %q: %w", name, ErrPageParameters)
		}
	}
	return names, nil
}

// SetPageParameters applies to the events that arrive from now on.
func (p *Project) SetPageParameters(ctx context.Context, names []string) error {
	return p.Update(ctx, func(info *ProjectInfo) { info.PageParameters = names })
}
