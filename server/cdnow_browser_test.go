//go:build browser && shared

package server_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/etl/format"
	"footfall/server/servertest"
)

func TestBrowserShowsTheCDNOWPurchases(t *testing.T) {
	folder := os.Getenv("FOOTFALL_SAMPLES")
	require.NotEmpty(t, folder, "FOOTFALL_SAMPLES must name the folder that holds cdnow.txt")
	s := servertest.Start(t)
	options := format.Options{Set: map[string]string{"event": "purchase"}, Map: map[string]string{"value": "dollar_value"}}
	_, err := etl.Load(t.Context(), s.Project, []string{filepath.Join(folder, "cdnow.txt")}, etl.Options{Format: options})
	require.NoError(t, err)
	b := s.Browser()

	b.Open("/p/{project}/active?interval=month&from=1997-01-01&to=1997-04-30")
	assert.Equal(t, []string{"Jan 1997 7,846 7,846", "Feb 1997 9,633 8,476", "Mar 1997 9,524 7,248", "Apr 1997 2,822 0"}, b.Texts("tbody tr"))
	assert.JSONEq(t, "[7846,9633,9524,2822]", string(b.Series()["Active users"]))
	assert.Equal(t, "23,570", b.Texts(".figures .value")[0])

	b.Open("/p/{project}/retention?interval=month&from=1997-01-01&to=1997-01-31&periods=3")
	assert.Equal(t, "Jan 1997 7,846 100.0% 14.7% 12.3% 10.3%", b.Texts("tbody tr")[1])
	b.Follow("[data-param=cells] a:last-child")
	assert.Equal(t, "Jan 1997 7,846 7,846 1,157 964 810", b.Texts("tbody tr")[1])
}
