package jsontree_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"footfall/etl/jsontree"
)

func plain(tree jsontree.Tree) any {
	object, array := map[string]any{}, []any{}
	for inner := range tree.All() {
		value := plain(inner)
		object[inner[0].Key], array = value, append(array, value)
	}
	return []any{tree[0].Text, object, array}[tree[0].Kind]
}

func scalarsAsText(value any) any {
	switch value := value.(type) {
	case nil:
		return ""
	case map[string]any:
		for key := range value {
			value[key] = scalarsAsText(value[key])
		}
	case []any:
		for i := range value {
			value[i] = scalarsAsText(value[i])
		}
	default:
		return fmt.Sprint(value)
	}
	return value
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	f.Add(` {"a" : [1, -2.5e3, true, null, {}], "b\n":{"c":"\"\\\/\u00e9\ud83d\ude00\ud83d"}, "":9007199254740993}`)
	f.Fuzz(func(t *testing.T, text string) {
		var parser jsontree.Parser
		tree, err := parser.Parse(text)
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var want map[string]any
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) || decoder.Decode(&want) != nil || want == nil || errors.Is(err, jsontree.DepthError(jsontree.DefaultDepth)) {
			return
		}
		require.NoError(t, err)
		require.Equal(t, scalarsAsText(want), plain(tree))
		for end := range len(strings.TrimSpace(text)) {
			_, err := parser.Parse(strings.TrimSpace(text)[:end])
			require.Error(t, err, "half a line must not pass")
		}
	})
}
