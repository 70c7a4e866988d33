package format

import (
	"slices"
	"strings"
	"unsafe"

	"footfall/etl/sheet"
)

// nesting turns the cells of a row into a JSON object, so that a normaliser knows only one shape.
// The column a.b becomes the member b of the object a.
type nesting struct {
	// key is in quotes, with its colon.
	key     string
	column  int
	members []*nesting
}

func nest(paths []string) *nesting {
	root := &nesting{}
	for column, path := range paths {
		at := root
		for name := range strings.SplitSeq(path, ".") {
			key := string(appendQuoted(nil, name)) + ":"
			i := slices.IndexFunc(at.members, func(n *nesting) bool { return n.key == key })
			if i < 0 {
				i, at.members = len(at.members), append(at.members, &nesting{key: key, column: column})
			}
			at = at.members[i]
		}
	}
	return root
}

// appendObject leaves out empty cells, and NULL as databases export it.
func (n *nesting) appendObject(out []byte, cells []string) []byte {
	out = append(out, '{')
	for _, member := range n.members {
		if cell := cells[member.column]; member.members != nil {
			out = append(member.appendObject(append(out, member.key...), cells), ',')
		} else if cell != "" && cell != `\N` && cell != "NULL" {
			out = append(appendQuoted(append(out, member.key...), cell), ',')
		}
	}
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, '}')
}

// appendQuoted escapes no more than jsontree needs.
func appendQuoted(out []byte, text string) []byte {
	out, from := append(out, '"'), 0
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			out, from = append(append(out, text[from:i]...), '\\'), i
		}
	}
	return append(append(out, text[from:]...), '"')
}

func vendorLayout(sample string) sheet.Layout {
	return sheet.Detect(sample, func(key string) bool { return claims[key].rank > 0 })
}

// columnNames undoes the capitals in which some warehouses write all names, and the star with which PostHog marks
// the columns of a whole event.
func columnNames(header []string) (names []string) {
	all := strings.Join(header, "")
	for _, name := range header {
		if all == strings.ToUpper(all) {
			name = strings.ToLower(name)
		}
		names = append(names, strings.TrimPrefix(name, "*."))
	}
	return names
}

// vendorHeader is a table's header as an item.
func vendorHeader(sample string) string {
	names := columnNames(vendorLayout(sample).Header)
	return string(nest(names).appendObject(nil, names))
}

func (plan *Plan) prepareVendorTable(sample string) {
	layout := vendorLayout(sample)
	if len(plan.Options.Columns) > 0 {
		layout = sheet.Headless(sample, plan.Options.Columns)
	}
	paths := columnNames(layout.Header)
	for i := range paths {
		if plan.vendor.column != nil {
			paths[i] = plan.vendor.column(paths[i])
		}
	}
	plan.table.layout, plan.Cutter, plan.Start, plan.nesting = layout, layout.Separator, layout.Start, nest(paths)
}

func (p *Parser) rowAsItem(record string) (_ string, err error) {
	if p.cells, err = p.table.layout.Cells(p.cells, record); err != nil {
		return "", err
	}
	if len(p.cells) == 0 {
		return "", Blank
	}
	p.scratch = p.nesting.appendObject(p.scratch, p.cells)
	return unsafe.String(&p.scratch[0], len(p.scratch)), nil
}
