package format

import (
	"slices"
	"strings"
	"time"

	"footfall/etl/jsontree"
)

// Vendor is another analytics tool. One normaliser reads its items, whether they were exported or sent live,
// so that both give the same events with the same ids.
type Vendor struct {
	// Name is that of its format.
	Name string

	// owns recognises an exported item. The header of a table comes as an item whose values are its names.
	owns func(item jsontree.Tree) bool
	// normalise fills the call's event, and ends with its track or identify, a Skip or a reason for rejecting it.
	normalise func(c *call, item jsontree.Tree) error
	// column, if set, gives the path in an item of a table's column, with dots between its keys.
	column func(name string) string
	// bare names the columns of a table that has tabs, no quotes and no need of a header. A dash is one to pass over.
	bare []string
	// prepare, if set, reads what a file needs from others.
	prepare func(plan *Plan) error
}

// vendors lists the more particular before the more general.
var vendors = []*Vendor{Sensors, PostHog, Amplitude, Mixpanel, Segment, GA4, Snowplow, Umami}

func vendorFormats() (all []*Format) {
	for _, v := range vendors {
		all = append(all, &Format{
			Name: v.Name, Export: true, vendor: v, prepare: prepareVendor, parse: parseVendor,
			recognises: func(string) bool { return false }, // exportingVendor has looked before
		})
	}
	return all
}

// exportingVendor names the vendor that owns a table's header or most of the first lines, if one does.
func exportingVendor(sample string) string {
	if i := slices.IndexFunc(vendors, func(v *Vendor) bool { return v.isBare(sample) }); i >= 0 {
		return vendors[i].Name
	}
	lines, votes := firstLines(sample, 20), map[*Vendor]int{}
	if !mostlyJSON(lines) {
		return vendorOfHeader(columnNames(vendorLayout(sample).Header))
	}
	json := jsontree.Parser{MaxDepth: MaxSDKDepth}
	for _, line := range lines {
		item, _ := json.Parse(line)
		if i := slices.IndexFunc(vendors, func(v *Vendor) bool { return v.owns(item) }); i >= 0 {
			if votes[vendors[i]]++; votes[vendors[i]]*2 >= len(lines) {
				return vendors[i].Name
			}
		}
	}
	return ""
}

func mostlyJSON(lines []string) bool {
	return len(slices.DeleteFunc(slices.Clone(lines), isJSON))*2 <= len(lines)
}

func prepareVendor(plan *Plan, sample string) error {
	plan.surroundings.Location = time.UTC // the tools export in UTC, and often do not say so
	if plan.vendor.isBare(sample) {
		plan.nesting = nest(plan.vendor.bare)
	} else if !mostlyJSON(firstLines(sample, 20)) {
		plan.prepareVendorTable(sample)
	}
	if plan.vendor.prepare != nil {
		return plan.vendor.prepare(plan)
	}
	return nil
}

func parseVendor(p *Parser, record string) (err error) {
	if p.nesting != nil {
		if record, err = p.rowAsItem(record); err != nil {
			return err
		}
	}
	item, err := p.itemJSON.Parse(record)
	if err != nil {
		return err
	}
	if err := p.vendor.normalise(p.startCall(nil), item); err != nil {
		return err
	}
	for i := range p.events {
		e := &p.events[i]
		if e.Time.IsZero() && !e.OnlyIdentifies {
			return missing("the time")
		} else if e.Time.IsZero() { // a profile is as of now
			e.Time = time.Now()
		}
		if err := p.checkTime(e.Time); err != nil {
			return err
		}
	}
	return nil
}

// LiveSource and a vendor's name stand for its live events where those of a file have the file's name.
const LiveSource = "live: "

// Live is what a request says about the items that it brings.
type Live struct {
	// Envelope is the whole body, and Kind the type of an item that names none, as the route gives it.
	Envelope jsontree.Tree
	Kind     string
	// IP and Agent are the sender's, which may be a server.
	IP, Agent string
}

// ReadLive returns the events of an item that an SDK sent, as Parse does for a record. Their times are as the
// sender's clock had them, or zero, so the caller has yet to settle those and to Check each event.
func (p *Parser) ReadLive(v *Vendor, item jsontree.Tree, live *Live) ([]Event, error) {
	p.events, p.scratch = p.events[:0], p.scratch[:0]
	if err := v.normalise(p.startCall(live), item); err != nil {
		return nil, err
	}
	for i := range p.events {
		if err := p.finish(&p.events[i]); err != nil {
			return nil, err
		}
	}
	return p.events, nil
}

// hasKey reports whether an object has one of some keys, even with null for its value.
func hasKey(object jsontree.Tree, keys ...string) bool {
	for member := range object.All() {
		if slices.Contains(keys, member[0].Key) {
			return true
		}
	}
	return false
}

// hasPrefix reports whether a name begins with one of some prefixes.
func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
