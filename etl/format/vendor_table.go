package format

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"footfall/etl/jsontree"
	"footfall/etl/sheet"
)

// nesting turns the cells of a row into a JSON object, so that a normaliser knows only one shape.
// The column a.b becomes the member b of the object a, unless a is a column too.
type nesting struct {
	// key is in quotes, with its colon.
	key     string
	column  int
	members []*nesting
}

func nest(paths []string) *nesting {
	root := &nesting{}
	for column, path := range paths {
		if path == "-" {
			continue
		}
		at, names := root, strings.Split(path, ".")
		for depth := 1; depth < len(names); depth++ {
			if slices.Contains(paths, strings.Join(names[:depth], ".")) {
				names = append(names[:depth-1], strings.Join(names[depth-1:], "."))
			}
		}
		for _, name := range names {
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
		} else if withoutNull(cell) != "" {
			out = append(appendQuoted(append(out, member.key...), cell), ',')
		}
	}
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, '}')
}

func withoutNull(cell string) string {
	if cell == `\N` || cell == "NULL" {
		return ""
	}
	return cell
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

// paths says where the columns of a table lie in an item.
func (v *Vendor) paths(names []string) []string {
	paths := slices.Clone(names)
	for i := 0; v.column != nil && i < len(paths); i++ {
		paths[i] = v.column(paths[i])
	}
	return paths
}

// vendorOfHeader names the vendor that owns a header, as it stands or in the vendor's own terms, if one does.
func vendorOfHeader(names []string) string {
	json := jsontree.Parser{MaxDepth: MaxSDKDepth}
	for _, v := range vendors {
		for _, paths := range [][]string{names, v.paths(names)} {
			if item, _ := json.Parse(string(nest(paths).appendObject(nil, names))); v.owns(item) {
				return v.Name
			}
		}
	}
	return ""
}

func (plan *Plan) prepareVendorTable(sample string) {
	layout := vendorLayout(sample)
	if len(plan.Options.Columns) > 0 {
		layout = sheet.Headless(sample, plan.Options.Columns)
	}
	paths := plan.vendor.paths(columnNames(layout.Header))
	plan.table.layout, plan.Cutter, plan.Start, plan.nesting = layout, layout.Separator, layout.Start, nest(paths)
}

// isBare reports whether most of the first lines are as wide as the vendor's bare table, and have none of the
// doubled quotes that a spreadsheet would have given them.
func (v *Vendor) isBare(sample string) bool {
	var lines, fitting int
	for line := range strings.Lines(sample) {
		if v.bare == nil || lines == 20 {
			break
		}
		if strings.Contains(line, `"{""`) {
			return false
		}
		if strings.TrimSpace(line) != "" {
			lines++
		}
		if strings.Count(line, "\t") == len(v.bare)-1 {
			fitting++
		}
	}
	return fitting > 0 && fitting*2 >= lines && !isOtherHeader(sample, v.bare)
}

// isOtherHeader recognises a header that names the first of some columns, but the others in another order.
func isOtherHeader(sample string, columns []string) bool {
	first, _, _ := strings.Cut(strings.ToLower(sample), "\n")
	names := strings.Split(strings.TrimSpace(first), "\t")
	return slices.Contains(names, columns[0]) && !slices.EqualFunc(names, columns, func(name, column string) bool {
		return column == "-" || name == column
	})
}

// bareCells returns no cells for a header.
func (v *Vendor) bareCells(cells []string, record string) ([]string, error) {
	cells = slices.AppendSeq(cells[:0], strings.SplitSeq(strings.TrimRight(record, "\r\n"), "\t"))
	if len(cells) != len(v.bare) {
		return cells, fmt.Errorf("the line does not have the %d columns of an event of %s", len(v.bare), v.Name)
	}
	if strings.EqualFold(cells[0], v.bare[0]) && strings.EqualFold(cells[1], v.bare[1]) {
		return cells[:0], nil
	}
	return cells, nil
}

func (p *Parser) rowAsItem(record string) (_ string, err error) {
	if p.table.layout.Header == nil {
		p.cells, err = p.vendor.bareCells(p.cells, record)
	} else {
		p.cells, err = p.table.layout.Cells(p.cells, record)
	}
	if err != nil {
		return "", err
	}
	if len(p.cells) == 0 {
		return "", Blank
	}
	p.scratch = p.nesting.appendObject(p.scratch, p.cells)
	return unsafe.String(&p.scratch[0], len(p.scratch)), nil
}
