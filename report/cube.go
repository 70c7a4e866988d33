package report

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

func init() {
	Register(Report{
		Name: "cube", Title: "Dimension cube", Group: Users, Position: 30,
		Summary: "Users for every combination of the chosen dimensions, each user counted under their earliest event.",
		Params: Shared(IntervalParam(Daily),
			Param{
				Name: "metric", Label: "Count", Kind: ChoiceParam, Default: "active", Choices: []string{"active", "new", "retained"},
				Help: "Retained users were new in the period before and are active in this one.",
			},
			Param{Name: "dims", Label: "Dimensions", Kind: FieldsParam, Default: "os,city,channel,version", Max: 6, Help: "Up to six fields to combine."},
			Param{Name: "mask", Label: "Combination", Kind: TextParam, Help: "Keep one combination: a digit for each dimension, 1 where it is split. Commas separate several."}),
		Run:    cube,
		People: People{Counts: map[string]string{"users": "Users"}, Find: cubePeople},
	})
}

func cube(ctx context.Context, q *Query) (*Table, error) {
	dims, err := q.FieldsOf("dims")
	if err != nil {
		return nil, err
	}
	if len(dims) == 0 {
		return nil, Invalid("dims", "needs at least one field")
	}
	masks, err := cubeMasks(q, len(dims))
	if err != nil {
		return nil, err
	}
	for _, dim := range dims {
		if slices.ContainsFunc(q.By, func(by Field) bool { return by.Name == dim.Name }) {
			return nil, Invalid("by", "%s is in dims already", dim.Name)
		}
	}
	all := q.With(func(all *Query) { all.By = slices.Concat(q.By, dims) })
	page, err := q.newPager(all.Columns(
		[]Column{{Name: "day", Label: "Day", Type: Date, Key: true}, {Name: "mask", Label: "Combination", Type: Text, Key: true}},
		Column{Name: "users", Label: "Users", Type: Integer, Help: "Each user counts once in a combination, under their earliest event of the period."},
		CompleteColumn))
	if err != nil {
		return nil, err
	}
	if err := fillCube(ctx, all, page, len(dims), masks); err != nil {
		return nil, err
	}
	return page.finish()
}

// fillCube reads a few periods at a time, since rows come in the order of their periods and a few often fill a page.
func fillCube(ctx context.Context, q *Query, page *pager, dims int, masks []uint32) error {
	extent, err := ReadExtent(ctx, q.Project)
	if err != nil {
		return err
	}
	for from, count, most := q.Shift(max(q.From, extent.First), 0), 1, periodsAtOnce; from <= q.To && !page.full(); {
		cells, users, err := cubeCells(ctx, q.With(func(some *Query) { some.From, some.To = from, min(q.To, q.Shift(from, count)-1) }))
		if tooLarge := new(ParamError); count > 1 && errors.As(err, &tooLarge) {
			count, most = count/2, count/2
			continue
		} else if err != nil {
			return err
		}
		for _, cube := range periodCubes(cells, users, dims) {
			cube.addTo(page, masks)
		}
		from, count = q.Shift(from, count), min(8*count, most)
	}
	return nil
}

func cubeMasks(q *Query, dims int) (masks []uint32, err error) {
	if q.Text("mask") == "" {
		return upTo(1 << dims), nil
	}
	for digits := range strings.SplitSeq(q.Text("mask"), ",") {
		mask, err := strconv.ParseUint(digits, 2, 32)
		if err != nil || len(digits) != dims {
			return nil, Invalid("mask", "%q is not %d digits, each 0 or 1", digits, dims)
		}
		masks = append(masks, uint32(mask))
	}
	slices.Sort(masks)
	return slices.Compact(masks), nil
}

// periodsAtOnce is how many periods a cube reads together, unless they have too many cells.
const periodsAtOnce = 32

func cubeUsers(q *Query) string {
	switch q.Text("metric") {
	case "new":
		return q.Newcomers("")
	case "retained":
		before := q.With(func(before *Query) { before.Span = q.Shifted(-1) })
		return q.SQL("SELECT * FROM ($active) WHERE ($number, user) IN (SELECT $first_number + 1, user FROM ($first_days))", Parts{
			"active": q.Earliest(""), "number": q.NumberSQL("period"), "first_number": q.NumberSQL("day"), "first_days": before.FirstDays(),
		})
	default:
		return q.Earliest("")
	}
}

func cubePeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	dims, err := q.FieldsOf("dims")
	if err != nil {
		return nil, err
	}
	c.key("mask") // the nulls say the same
	dims = slices.DeleteFunc(dims, func(dim Field) bool {
		value, _ := c.key(c.byKey(dim))
		return value == nil
	})
	q = c.within(q, "day").With(func(all *Query) { all.By = slices.Concat(q.By, dims) })
	return c.usersOf(ctx, q, cubeUsers(q), "1")
}
