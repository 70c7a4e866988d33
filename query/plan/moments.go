package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/query"
	"footfall/store/stream"
)

// Moment is one key for a user and a time in Unix milliseconds.
func Moment(user uint64, time int64) uint64 { return user ^ uint64(time) }

// AtMoments reads the breakdown's values, with whole lists, of each user's first selected event at one of some
// moments. visit gets a block of users at a time, with a column for each field.
func (p *Plan) AtMoments(
	ctx context.Context, selector query.EventSelector, moments []uint64, visit func([]uint64, []*stream.Text),
) error {
	var users proto.ColUInt64
	groups := p.NewGroups()
	results, selected := groups.Results(proto.Results{{Data: &users}})
	// Picking the events first spares a sort of all their columns, which takes several times as long.
	parts := Parts{
		"selected": selected, "key": eventKey, "keys": p.GroupedBy().Events(EachEvent, selector, "user, time, seq"),
		"rows": p.WithWholeLists().Events(EachEvent, selector, "user, time, seq"),
	}
	return p.Columnar(ctx, ch.Query{
		Body: p.SQL(`
			SELECT user $selected FROM ($rows) WHERE $key IN (
				SELECT argMin($key, seq) FROM ($keys) WHERE bitXor(user, reinterpretAsUInt64(time)) IN listed GROUP BY user)
			LIMIT 1 BY user`, parts),
		ExternalTable: "listed", ExternalData: []proto.InputColumn{{Name: "key", Data: proto.ColUInt64(moments)}},
		Result: results,
		OnResult: func(context.Context, proto.Block) error {
			visit(users, groups.columns)
			return nil
		},
	})
}

// ElementsOf takes apart the value of a whole list. Any other value is its own only element.
func ElementsOf(text string) []string { return strings.Split(text, listSeparator) }

// CategoriesOf lists the properties of some events by which it makes sense to group, the most common first. Those
// that an editor has hidden are left out.
func (p *Plan) CategoriesOf(ctx context.Context, selector query.EventSelector, most int) (fields query.Fields, _ error) {
	all, err := p.catalog.All(ctx)
	if err != nil {
		return nil, err
	}
	for _, found := range all {
		name := p.Dictionary.Merges().Of(query.PropertyPrefix + found.Name)
		carried := len(selector.Names) == 0 || len(found.Events) >= mostCarriers ||
			slices.ContainsFunc(found.Events, func(event string) bool { return slices.Contains(selector.Names, event) })
		fewValues := found.Summed || found.LowCardinality && found.Type != query.Number || found.Text == ""
		if !carried || !fewValues || found.Type == query.Time || p.Dictionary.Properties[name].Hidden ||
			fields.Has(name) || len(fields) == most {
			continue
		}
		field, err := p.OptionalField(ctx, name)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}
