package collect

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/etl"
)

// postHogCall is "EVENT ID [OTHER]" at a minute of one day.
func postHogCall(minute int, call string) string {
	words := append(strings.Fields(call), "")
	return fmt.Sprintf(`{"uuid":"%d","event":%q,"distinct_id":%q,"timestamp":"2025-03-01T10:%02[1]d:00Z",`+
		`"properties":{"alias":%[4]q,"$anon_distinct_id":%[4]q,"$is_identified":true}}`, minute, words[0], words[1], words[2])
}

func (f fixture) sendCalls(calls ...string) {
	f.send(PostHog, `{"api_key":"KEY","batch":[`+strings.Join(calls, ",")+`]}`)
}

func (f fixture) owners() []string {
	return f.rows("anonymous_id, user_id", "events ORDER BY anonymous_id")
}

func TestAliasesInAnyOrderOfArrival(t *testing.T) {
	f := setUp(t)
	const uuid = "0195a3f1-7c2e-7d11-9c3a-5b1e2f4a6c8d"
	var calls []string
	for minute, call := range []string{
		"$identify ann a1", "$create_alias a1 ann", "$create_alias a1 a2", // the anonymous end comes first
		"$create_alias b1 bob", "$identify bob", // who is known only later
		"$create_alias " + uuid + " cy",              // or never
		"$create_alias d1 d2", "$create_alias d3 d2", // a chain
		"$create_alias ann bob", // two known users
		"$identify eve e1", "$identify fay f1", "$identify fay f2", "$merge_dangerously eve f1", "$create_alias f3 fay",
	} {
		calls = append(calls, postHogCall(minute, call))
	}
	want := []string{
		uuid + " cy", "a1 ann", "a2 ann", "ann ann", "b1 bob", "bob bob", "cy cy", "d1 d3", "d2 d3", "d3 d3",
		"e1 eve", "eve eve", "f1 eve", "f2 eve", "f3 eve", "fay eve",
	}
	for _, row := range want {
		calls = append(calls, postHogCall(len(calls), "open "+strings.Fields(row)[0]))
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
	for some := range slices.Chunk(calls, 8) {
		f.sendCalls(some...)
		f.owners()
	}
	require.Equal(t, want, f.owners())
}

func TestUndoingAMergeSeparatesItsUsers(t *testing.T) {
	f := setUp(t)
	f.sendCalls(postHogCall(0, "$identify bob b1"), postHogCall(1, "open b1"), postHogCall(2, "open bob"))
	require.Equal(t, []string{"b1 bob", "bob bob"}, f.owners())
	number := f.load(postHogCall(3, "$merge_dangerously ann bob") + "\n")
	require.Equal(t, []string{"b1 ann", "bob ann"}, f.owners())
	_, err := etl.Unload(f.Context(), f.project, number)
	require.NoError(t, err)
	require.Equal(t, []string{"b1 bob", "bob bob"}, f.owners())
}

func TestSensorsBindsIdentitiesBeforeASignUp(t *testing.T) {
	f := setUp(t)
	f.send(Sensors, form("data_list", `[
		{"type":"track_id_bind","distinct_id":"d","identities":{"$identity_android_id":"d","$identity_email":"mail"}},
		{"type":"track","event":"a","distinct_id":"d"}, {"type":"track","event":"a","distinct_id":"mail"},
		{"type":"track_signup","distinct_id":"ann","original_id":"d"}]`))
	require.Equal(t, []string{"d ann", "mail ann"}, f.owners())
}

func TestRepeatedTraitsAreStoredOnce(t *testing.T) {
	f := setUp(t)
	var export string
	for minute, plan := range []string{"free", "pro", "pro", "free", "pro"} {
		export += fmt.Sprintf(`{"event_type":"a","user_id":"ann","event_time":"2025-03-01 10:%02d:00",`+
			`"user_properties":{"plan":%q}}`+"\n", (minute+1)%5, plan)
	}
	f.load(export)
	require.Equal(t, []string{"2"}, f.rows("count()", "traits"))
	require.Equal(t, []string{"free"}, f.rows("value", "user_properties"))
}
