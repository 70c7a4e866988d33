package web

import "strconv"

// Grid is the data of the "table" template, which views may also fill themselves.
type Grid struct {
	Label string
	// Class adds a style, such as "heat".
	Class string
	// Groups, if set, stand above the headings.
	Groups []HeadingGroup
	Head   []Heading
	Rows   [][]Cell
	// Range says which rows these are, and Earlier and Later link to the others.
	Range, Earlier, Later string
}

// ComparedColumns says which columns keep room for a change, so that their numbers stay aligned.
func (g Grid) ComparedColumns() map[int]bool {
	compared := map[int]bool{}
	for _, row := range g.Rows {
		for i, cell := range row {
			compared[i] = compared[i] || cell.Change != nil
		}
	}
	return compared
}

// Heading is the head of a column.
type Heading struct {
	Label, Help, URL string
	Numeric          bool
	// Sorted is "ascending", "descending" or empty.
	Sorted string
}

// HeadingGroup names some neighbouring columns. Its Label may be empty.
type HeadingGroup struct {
	Label, Help string
	Columns     int
}

// Cell is one cell of a grid.
type Cell struct {
	Text, URL, Title string
	// Class takes "number", "muted", "running", "total" and the result of Heat.
	Class  string
	Header bool
	Change *Change
}

// Heat returns the class that shades a cell by a share from 0 to 1.
func Heat(share float64) string {
	if share <= 0 {
		return "heat-0"
	}
	return "heat-" + strconv.Itoa(1+int(min(share, 1)*8.999))
}

// Block places the grid on a page.
func (g *Grid) Block() *Block { return NewBlock("table", g) }
