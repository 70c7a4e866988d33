package etl_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOfManyFilesOnlyWhatIsNewIsLoadedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var names []string
	for n := range 60 {
		names = append(names, fmt.Sprint(n, ".log"))
		s.write(names[n], visit(fmt.Sprint("u", n), "/first"))
	}
	assert.EqualValues(t, 60, s.load(names...).Events)

	s.extend("7.log", visit("u7", "/second"))
	s.write("copy.log", visit("u7", "/first")+visit("u7", "/second")+visit("u7", "/third"))
	again := s.load(append(names, "copy.log")...)
	assert.EqualValues(t, 2, again.Events)
	assert.Equal(t, "62", s.ask("SELECT count() FROM events"))
}
