package views

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/web"
)

// cubeChoices is the data of the "cube-controls" template.
type cubeChoices struct {
	Controls []*web.Block
	Splits   []web.Option
}

func cubeControls(_ context.Context, r *web.Result) (*web.Block, error) {
	choices := cubeChoices{Controls: []*web.Block{r.Controls().For("metric"), dimsControl(&r.State)}}
	var split []string
	showsAll := !r.Values.Has("mask")
	if !showsAll {
		split = splitDims(&r.State)
	}
	for _, dim := range cubeDims(&r.State) {
		choices.Splits = append(choices.Splits, web.Option{
			Label: r.Names().Field(dim), URL: r.Link("mask", maskOf(&r.State, toggled(split, dim)), "sort", ""),
			Current: slices.Contains(split, dim),
		})
	}
	choices.Splits = append(choices.Splits, web.Option{
		Label: r.T("Every combination"), URL: r.Link("mask", everyMask), Current: showsAll,
	})
	return web.NewBlock("cube-controls", choices), nil
}

// dimsControl takes a dimension's digit out of the mask with it, so that the others stay split as they were.
func dimsControl(s *web.State) *web.Block {
	block, dims := s.Controls().For("dims"), cubeDims(s)
	if mask := s.Get("mask"); len(dims) < 2 || mask == everyMask || mask == singleMasks {
		return block
	}
	pills := block.Data.(*web.Control).Options
	for i := range pills {
		rest := web.Without(dims, i)
		pills[i].URL = s.Link("dims", query.JoinValues(rest), "mask", maskAmong(rest, splitDims(s)), "sort", "")
	}
	return block
}
