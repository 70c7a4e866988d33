package enrich

import (
	"fmt"
	"net/netip"
	"sync"

	"github.com/oschwald/maxminddb-golang/v2"

	"footfall/store/schema"
)

// Places finds where addresses are. A nil Places knows none.
type Places struct {
	database *maxminddb.Reader
	decoded  sync.Map // a record's offset in the database -> *place
}

type named struct {
	Code  string `maxminddb:"iso_code"`
	Names struct {
		English string `maxminddb:"en"`
	} `maxminddb:"names"`
}

type place struct {
	Country named   `maxminddb:"country"`
	Regions []named `maxminddb:"subdivisions"`
	City    named   `maxminddb:"city"`
}

var opened sync.Map // path -> *Places

// OpenPlaces opens a MaxMind-format database, once in the life of the process. For an empty path it returns nil.
func OpenPlaces(path string) (*Places, error) {
	if path == "" {
		return nil, nil
	}
	places, found := opened.Load(path)
	if !found {
		database, err := maxminddb.Open(path)
		if err != nil {
			return nil, fmt.Errorf("the geoip database %s: %w", path, err)
		}
		places, _ = opened.LoadOrStore(path, &Places{database: database})
	}
	return places.(*Places), nil
}

// Locate sets country, region and city from the event's IP, unless the event names a place itself.
func (p *Places) Locate(e *schema.Event) {
	if p == nil || e.IP == "" || e.Country != "" || e.Region != "" || e.City != "" {
		return
	}
	address, err := netip.ParseAddr(e.IP)
	if err != nil {
		return
	}
	result := p.database.Lookup(address.Unmap())
	if !result.Found() {
		return
	}
	cached, found := p.decoded.Load(result.Offset())
	if !found {
		if cached = new(place); result.Decode(cached) != nil {
			return
		}
		p.decoded.Store(result.Offset(), cached)
	}
	at := cached.(*place)
	e.Country, e.City = at.Country.Code, at.City.Names.English
	if len(at.Regions) > 0 {
		e.Region = at.Regions[0].Names.English
	}
}
