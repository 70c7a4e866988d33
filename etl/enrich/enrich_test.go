package enrich_test

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/enrich"
	"footfall/store/schema"
)

func TestAgents(t *testing.T) {
	for text, want := range map[string][3]string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36 Edg/126.0.1.2":           {"Edge", "windows", "10"},
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1": {"Mobile Safari", "ios", "17.5"},
		"Mozilla/5.0 (Linux; Android 13; CUBOT X70) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.6099.43 Mobile Safari/537.36":             {"Chrome Mobile", "android", "13"},
	} {
		var e schema.Event
		enrich.AgentOf(text).Describe(&e)
		assert.Equal(t, want, [3]string{e.Browser, e.OS, e.OSVersion})
		assert.False(t, enrich.AgentOf(text).Bot, text)
	}
	assert.True(t, enrich.AgentOf("Mozilla/5.0 (compatible; Examplebot/2.1)").Bot)
	assert.True(t, enrich.AgentOf("curl/8.5.0").Bot)
}

func TestPlaces(t *testing.T) {
	named := func(name mmdbtype.String) mmdbtype.Map { return mmdbtype.Map{"names": mmdbtype.Map{"en": name}} }
	tree, err := mmdbwriter.New(mmdbwriter.Options{IncludeReservedNetworks: true})
	require.NoError(t, err)
	require.NoError(t, tree.Insert(&net.IPNet{IP: net.IP{192, 0, 2, 0}, Mask: net.CIDRMask(24, 32)}, mmdbtype.Map{
		"country": mmdbtype.Map{"iso_code": mmdbtype.String("NO")}, "subdivisions": mmdbtype.Slice{named("Vestland")}, "city": named("Bergen"),
	}))
	file, err := os.Create(filepath.Join(t.TempDir(), "places.mmdb"))
	require.NoError(t, err)
	defer file.Close()
	_, err = tree.WriteTo(file)
	require.NoError(t, err)

	places, err := enrich.OpenPlaces(file.Name())
	require.NoError(t, err)
	locate := func(e schema.Event) [3]string {
		places.Locate(&e)
		return [3]string{e.Country, e.Region, e.City}
	}
	assert.Equal(t, [3]string{"NO", "Vestland", "Bergen"}, locate(schema.Event{IP: "192.0.2.7"}))
	assert.Equal(t, [3]string{"NO", "Vestland", "Bergen"}, locate(schema.Event{IP: "::ffff:192.0.2.8"}))
	assert.Equal(t, [3]string{"", "", "Oslo"}, locate(schema.Event{IP: "192.0.2.7", City: "Oslo"}))
	assert.Zero(t, locate(schema.Event{IP: "198.51.100.1"}))
}
