package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestARepeatIsFoundAcrossAShortDay(t *testing.T) {
	project := storetest.Project(t, "Europe/Berlin")
	saturday, monday := at("2025-03-29 22:30:00"), at("2025-03-30 22:10:00")
	storetest.Insert(t, project, schema.Event{Time: saturday, User: "a", ID: "x"}, schema.Event{Time: monday, User: "a", ID: "y"})
	require.Equal(t, 1, storetest.Insert(t, project, schema.Event{Time: monday, User: "a", ID: "x"}).Repeats)
	require.Equal(t, 1, storetest.Insert(t, project, schema.Event{Time: saturday, User: "a", ID: "y"}).Repeats)
}
