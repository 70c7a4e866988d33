package lookupfile

import (
	"fmt"
	"slices"
	"strings"

	"footfall/etl/input"
	"footfall/etl/jsontree"
	"footfall/etl/sheet"
	"footfall/query"
)

// rowReader visits each row, with a cell for every name of the file's own header.
type rowReader func(visit func(line int, cells []string) error) error

func readHeader(file *input.File) ([]string, rowReader, error) {
	head, err := file.Head(input.MaxLine)
	if err != nil {
		return nil, nil, err
	}
	if strings.HasPrefix(strings.TrimSpace(string(head)), "{") { // as Parquet arrives too
		return readMembers(file)
	}
	table, err := sheet.Of(file, func(string) bool { return false })
	if err != nil {
		return nil, nil, err
	}
	return table.Header, table.Each, checkTitle(table.Layout, string(head[:table.Start]))
}

// checkTitle refuses a title that is wider than the header, since it may be the header of rows that end early.
func checkTitle(layout sheet.Layout, upToRows string) error {
	for i, line := range strings.Split(upToRows, "\n") {
		cells, _ := layout.Separator.Split(nil, line)
		if layout.Separator != ' ' && len(cells) > len(layout.Header) && !slices.Contains(cells, "") {
			return query.Problemf(
				"line %d has more cells than the rows below it: remove it if it is a title, or else fill up the rows", i+1)
		}
	}
	return nil
}

// readMembers takes the keys of JSON objects for columns. An object may leave out any of them.
func readMembers(file *input.File) (names []string, _ rowReader, err error) {
	places := map[string]int{}
	for line, err := range objects(file) {
		if err != nil {
			return nil, nil, err
		}
		for member := range line.object.All() {
			if _, seen := places[member[0].Key]; !seen {
				name := strings.Clone(member[0].Key)
				places[name], names = len(names), append(names, name)
			}
		}
		if file.Uniform || len(names) > MaxColumns {
			break
		}
	}
	return names, func(visit func(int, []string) error) error {
		cells := make([]string, len(names))
		for line, err := range objects(file) {
			if err != nil {
				return err
			}
			clear(cells)
			for member := range line.object.All() {
				cells[places[member[0].Key]] = strings.Clone(member.Text())
			}
			if err := visit(line.number, cells); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

type objectLine struct {
	number int
	object jsontree.Tree
}

func objects(file *input.File) func(yield func(objectLine, error) bool) {
	return func(yield func(objectLine, error) bool) {
		var parser jsontree.Parser
		var line objectLine
		for record, err := range file.Records(input.Lines{}, 0) {
			if line.number++; err == nil && strings.TrimSpace(record) == "" {
				continue
			}
			if err == nil {
				line.object, err = parser.Parse(record)
			}
			if err != nil {
				err = fmt.Errorf("line %d: %w", line.number, err)
			} else if !line.object.Is(jsontree.Object) {
				err = query.Problemf("line %d is no JSON object", line.number)
			}
			if !yield(line, err) {
				return
			}
		}
	}
}
