package report

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/stream"
)

// cubeCells counts users by period and by all the fields at once. The query's breakdown ends with the dimensions.
func cubeCells(ctx context.Context, q *Query) (cells *periodRows, users []int64, err error) {
	if q.Text("metric") == "active" && q.spansDays() {
		cells, counts, err := countWindows(ctx, q, 1, false)
		for _, count := range counts {
			users = append(users, count.active)
		}
		return cells, users, err
	}
	cells = newPeriodRows(q)
	results, keys := cells.results(nil, "period")
	err = q.Columnar(ctx, ch.Query{
		Body: "SELECT " + keys[1:] + " FROM (" + cubeUsers(q) + ")", Result: results,
		OnResult: func(context.Context, proto.Block) error {
			for _, cell := range cells.next() {
				grown(&users, cells.count())[cell]++
			}
			return checkTally(cells.count())
		},
	})
	return cells, users, err
}

// periodCube adds up one period's cells for each combination of dimensions.
type periodCube struct {
	q      *Query
	period calendar.Day
	// dims is how many of the fields are dimensions. Those before them are always split.
	dims  int
	users []int64
	// values lists each field's distinct values in order, and ranks gives each cell's place in that list.
	values [][]any
	ranks  [][]uint32
	// arranged holds the combinations that have been needed so far.
	arranged map[uint]arrangement
}

// arrangement lists the cells in the order of their values in some fields. Cells with the same values share a row.
type arrangement struct{ cells, rowOfCell []uint32 }

// periodCubes divides cells by period, in order.
func periodCubes(cells *periodRows, users []int64, dims int) []*periodCube {
	values, rankOfCode := cells.groups.ranked()
	var cubes []*periodCube
	for _, period := range cells.q.Periods() {
		cubes = append(cubes, &periodCube{q: cells.q, period: period, dims: dims, values: values, ranks: make([][]uint32, len(values))})
	}
	for cell, count := range users {
		at, _ := slices.BinarySearchFunc(cubes, cells.period(uint32(cell)), func(c *periodCube, day calendar.Day) int { return cmp.Compare(c.period, day) })
		cube := cubes[at]
		cube.users = append(cube.users, count)
		for field, code := range cells.groups.codes(cells.group(uint32(cell))) {
			cube.ranks[field] = append(cube.ranks[field], rankOfCode[field][code])
		}
	}
	return cubes
}

// arrange takes a set of fields, in which bit 0 stands for the last. A counting sort by the first field,
// of the arrangement for the others, is all that it costs.
func (c *periodCube) arrange(fields uint) arrangement {
	if known, ok := c.arranged[fields]; ok {
		return known
	}
	a := arrangement{upTo(len(c.users)), make([]uint32, len(c.users))}
	if fields == 0 {
		return a
	}
	field := len(c.ranks) - bits.Len(fields)
	others, ranks := c.arrange(fields&^(1<<(bits.Len(fields)-1))), c.ranks[field]
	starts := make([]uint32, len(c.values[field])+1)
	for _, rank := range ranks {
		starts[rank+1]++
	}
	for rank := range c.values[field] {
		starts[rank+1] += starts[rank]
	}
	for _, cell := range others.cells {
		a.cells[starts[ranks[cell]]] = cell
		starts[ranks[cell]]++
	}
	for i := 1; i < len(a.cells); i++ {
		cell, before := a.cells[i], a.cells[i-1]
		a.rowOfCell[cell] = a.rowOfCell[before] + min((ranks[cell]^ranks[before])|(others.rowOfCell[cell]^others.rowOfCell[before]), 1)
	}
	c.arranged[fields] = a
	return a
}

func (c *periodCube) addTo(page *pager, masks []uint32) {
	c.arranged = map[uint]arrangement{}
	for _, mask := range masks {
		if len(c.users) > 0 && !page.full() {
			c.addCombination(page, uint(mask))
		}
	}
	c.arranged = nil
}

// addCombination adds the rows for one mask to a page, the largest first.
func (c *periodCube) addCombination(page *pager, mask uint) {
	fields := len(c.ranks)
	split := 1<<fields - 1<<c.dims | mask
	a := c.arrange(split)
	count := int(a.rowOfCell[a.cells[len(a.cells)-1]]) + 1
	if page.skip(count) {
		return
	}
	users, cellOfRow := make([]uint32, count), make([]int, count)
	for cell, row := range a.rowOfCell {
		users[row], cellOfRow[row] = users[row]+uint32(c.users[cell]), cell
	}
	order := make([]stream.Pair, count)
	for row, total := range users {
		order[row] = stream.PairOf(^total, uint32(row))
	}
	slices.Sort(order)
	// A dimension that is not split is null, which no value can be confused with.
	template := slices.Concat([]any{c.period, fmt.Sprintf("%0*b", c.dims, mask)}, make([]any, fields+1), []any{c.q.complete(c.period)})
	page.addAll(count, template, func(i int, cells []any) {
		row := order[i].Second()
		for field, ranks := range c.ranks {
			if split>>(fields-1-field)&1 != 0 {
				cells[2+field] = c.values[field][ranks[cellOfRow[row]]]
			}
		}
		cells[2+fields] = int64(users[row])
	})
}
