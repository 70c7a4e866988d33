package plan

import (
	"context"

	"footfall/query"
	"footfall/store/lookup"
)

// PersonalLookups gives by field what the tables that are keyed by people hold for somebody's events. Where those
// have several keys, their values are joined with commas.
func (p *Plan) PersonalLookups(ctx context.Context, events string) (map[string]string, error) {
	tables, err := lookup.Loaded(ctx, p.Project)
	if err != nil {
		return nil, err
	}
	cells := map[string]string{}
	for _, table := range tables {
		if !query.IsPersonal(table.On) {
			continue
		}
		on, err := p.JoinedField(ctx, EventFields, table)
		if query.IsProblem(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		keys := "SELECT xxh3(" + p.On(Events).keyText(on) + ") FROM events WHERE " + events
		for i, column := range table.Columns {
			var values string
			err := p.Scan(ctx, "SELECT arrayStringConcat(arraySort(groupUniqArray(100)(value)), ', ') FROM ("+
				table.CellsSQL(i+1, on.Type.Numeric(), p.Bind)+") WHERE hash IN ("+keys+")", &values)
			if err != nil {
				return nil, err
			} else if values != "" {
				cells[table.FieldName(column)] = values
			}
		}
	}
	return cells, nil
}
