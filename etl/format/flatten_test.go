package format_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/etl/format"
	"footfall/etl/jsontree"
	"footfall/store/schema"
)

const eventStart = `{"user":"u","ts":1740823200,"event":"e"`

func jsonParser(t *testing.T) *format.Parser {
	plan, err := prepare(eventStart+"}\n", format.Options{})
	require.NoError(t, err)
	return plan.NewParser()
}

// randomMembers writes the members of an object in changing order and spelling, with the properties that they make.
func randomMembers(random *rand.Rand, prefix string) (members []string, props []schema.Prop) {
	keys := [][2]string{{"a", `"a"`}, {"a", `"\u0061"`}, {"ab", `"ab"`}, {`a":`, `"a\":"`}, {"b", ` "b" `}}
	values := [][2]string{
		{"1", `1`}, {"-2.5e3", ` -2.5e3 `}, {"true", `true`}, {"", `null`}, {"", `""`}, {"x", `" x "`}, {"é\ny", `"\u00e9\ny"`},
		{`[1, {"a":"]"}]`, `[1, {"a":"]"}]`}, {"fifteen letters", `"fifteen letters"`}, {`sixteen letters "`, `"sixteen letters \""`},
	}
	for range random.IntN(5) {
		key, value := keys[random.IntN(len(keys))], values[random.IntN(len(values))]
		if random.IntN(5) == 0 {
			inner, innerProps := randomMembers(random, prefix+key[0]+".")
			value[1], props = "{"+strings.Join(inner, ",")+"}", append(props, innerProps...)
		} else if value[0] != "" {
			props = append(props, schema.Prop{Name: prefix + key[0], Value: value[0]})
		}
		members = append(members, key[1]+":"+value[1])
	}
	return members, props
}

func TestFilesAndSDKsFlattenAlikeWhateverCameBefore(t *testing.T) {
	random, parser := rand.New(rand.NewPCG(1, 1)), jsonParser(t)
	for range 3000 {
		members, want := randomMembers(random, "")
		line := strings.Join(append([]string{eventStart}, members...), ",") + "}"
		events, err := parser.Parse(line)
		require.NoError(t, err, line)
		require.Equal(t, want, append([]schema.Prop(nil), events[0].Props...), line)

		item, err := new(jsontree.Parser).Parse(`{"event":"e","userId":"u","properties":{` + strings.Join(members, ",") + "}}")
		require.NoError(t, err)
		sent, err := parser.ReadLive(format.Segment, item, &format.Live{Kind: "track"})
		require.NoError(t, err)
		require.Equal(t, want, append([]schema.Prop(nil), sent[0].Props...), line)

		_, err = parser.Parse(line[:1+random.IntN(len(line)-1)])
		require.ErrorIs(t, err, jsontree.ErrSyntax, line)
	}
}

func TestKnownKeysDoNotExcuseBrokenJSON(t *testing.T) {
	parser := jsonParser(t)
	for _, rest := range []string{
		`,"a":{,"b":1}}`, `,"a":{"b":1"b":1}}`, `"a":{"b":1}}`, `,"a":{"b":}}`, `,"a":{"b":1x}}`, `,"a":{"b":nullx}}`,
		`,"a":{"b":1}}}`, `,"a":{"b":1]}`, `,"a":{"b":[1}}`, `,"a":{"b":[,1]}}`, `,"a":{"b":"\x"}}`, `,"a":{"b" 1}}`,
	} {
		_, err := parser.Parse(eventStart + `,"a":{"b":1,"b":1}}`)
		require.NoError(t, err)
		_, err = parser.Parse(eventStart + rest)
		require.ErrorIs(t, err, jsontree.ErrSyntax, rest)
	}
}

func TestMoreKeysThanAreRemembered(t *testing.T) {
	parser := jsonParser(t)
	for n := range 5000 {
		key := fmt.Sprintf("%0900d", n)
		events, err := parser.Parse(eventStart + `,"` + key + `":{"a":1}}`)
		require.NoError(t, err)
		require.Equal(t, []schema.Prop{{Name: key + ".a", Value: "1"}}, events[0].Props)
	}
	_, err := parser.Parse(eventStart + `,"` + strings.Repeat("k", 999) + `":{"a":1}}`)
	require.EqualError(t, err, "a key is longer than 1,000 bytes")
}
