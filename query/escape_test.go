package query_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/query"
)

func TestEscapesAreRead(t *testing.T) {
	require.Equal(t, []string{"Washington, D.C.", "Rome"}, query.SplitValues(`Washington\, D.C.,Rome`))
	require.Equal(t, []string{`C:\temp\`, `\\host`, "a|b"}, query.SplitValues(`C:\temp\\,\\host,a\|b`))
	require.Equal(t, []string{"a|b", "c,d"}, query.SplitEvents(`a\|b|c,d`))
	require.Equal(t, "a,b,c|d", query.Unescape(`a\,b,c|d`))
	require.Equal(t, "Washington, D.C.", query.Escape("Washington, D.C."))
}

func TestEveryValueSurvivesWriting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		values := make([]string, 1+random.IntN(3))
		for i := range values {
			for range random.IntN(6) {
				values[i] += string(`a,|\:`[random.IntN(5)])
			}
		}
		require.Equal(t, values, query.SplitValues(query.JoinValues(values)))
		require.Equal(t, values, query.SplitEvents(query.JoinEvents(values)))
		require.Equal(t, values[0], query.Unescape(query.Escape(values[0])))
	}
}
