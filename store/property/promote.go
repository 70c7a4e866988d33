package property

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property/layout"
)

// overflowSQL gives a row with name and text for each property in the overflow that a report would see.
const overflowSQL = ` ARRAY JOIN mapKeys(other_props) AS name, mapValues(other_props) AS text,
	arrayEnumerateUniq(mapKeys(other_props)) AS nth WHERE nth = 1 AND text != '' AND `

// sampledValues bounds the values by which columns are chosen for properties of the overflow.
const sampledValues = 20_000_000

// promote gives columns to the properties of the overflow that have become common, and moves the values of
// every Moving column into it.
func (r *run) promote(ctx context.Context) error {
	samples, err := r.commonInOverflow(ctx)
	if err == nil && len(samples) > 0 {
		err = r.changeLayout(ctx, func(columns layout.Layout) layout.Layout {
			hasColumns := func(s layout.Sample) bool { return columns.Column(s.Name).Text != "" }
			return append(columns, columns.NewColumns(slices.DeleteFunc(samples, hasColumns))...)
		})
	}
	if err != nil {
		return err
	}
	for some := range slices.Chunk(r.moving(), layout.MaxMoves) {
		if err := r.move(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) changeLayout(ctx context.Context, change func(layout.Layout) layout.Layout) error {
	return r.project.Write(ctx, func(ctx context.Context, w *store.Writer) (err error) {
		r.columns, err = w.ChangeLayout(ctx, change)
		return err
	})
}

// commonInOverflow counts the changed days in events, so that live properties need not wait for a build.
func (r *run) commonInOverflow(ctx context.Context) ([]layout.Sample, error) {
	if len(r.manifest.Changed) == 0 || r.columns.Room() == 0 {
		return nil, nil
	}
	counts := "SELECT name, count() AS total FROM events" + overflowSQL + r.manifest.unbuilt() + " GROUP BY name"
	if built, _ := r.manifest.Divide(0, lastDay); built != "" {
		counts += " UNION ALL SELECT name, total FROM property_counts WHERE " + built
	}
	var names []string
	err := r.project.DB.Scan(ctx, fmt.Sprintf(`
		SELECT groupArray(toString(name)) FROM (
			SELECT name FROM (%s) WHERE NOT has(%s, name) GROUP BY name
			HAVING sum(total) >= greatest(%d, (SELECT count() FROM events) / %d)
			ORDER BY sum(total) DESC, name LIMIT %d)`,
		counts, r.columns.NamesSQL(), layout.MinValues, layout.RarestShare, r.columns.Room()), nil, &names)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	store.NoteProgress(ctx, "choosing columns for properties")
	return r.samples(ctx, names)
}

func (r *run) samples(ctx context.Context, names []string) ([]layout.Sample, error) {
	var wanted layout.Layout
	for _, name := range names {
		wanted = append(wanted, layout.Column{Name: name})
	}
	return clickhouse.Select[layout.Sample](ctx, r.project.DB, fmt.Sprintf(`
		SELECT toString(name) AS Name, count() AS Values, uniq(text) AS Distinct, countIf(%s) AS Decimals
		FROM (SELECT name, text FROM events %s name IN %s LIMIT %d) GROUP BY name ORDER BY Values DESC, name`,
		layout.IsDecimalSQL("text"), overflowSQL, wanted.NamesSQL(), sampledValues))
}

// move rewrites a month at a time. Meanwhile writers wait, or one could copy rows that have not been rewritten.
func (r *run) move(ctx context.Context, columns layout.Layout) error {
	var months []uint32
	err := r.project.DB.Scan(ctx, "SELECT arraySort(groupUniqArray(toYYYYMM(day))) FROM events WHERE "+
		columns.MisplacedSQL(), nil, &months)
	for i := 0; i < len(months) && err == nil; i++ {
		store.NoteProgress(ctx, fmt.Sprintf("moving properties into columns, month %d of %d", i+1, len(months)))
		err = r.project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
			ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"mutations_sync": 1})
			return w.DB.Alter(ctx, "events", fmt.Sprintf(
				"ALTER TABLE events %s IN PARTITION %d WHERE notEmpty(other_props)", columns.MoveSQL(), months[i]))
		})
	}
	return err
}

// settleColumns ends the moves of this run, and the summing of properties that have grown too many values.
func (r *run) settleColumns(ctx context.Context) error {
	moved := r.moving()
	if len(moved) == 0 && len(r.tooVaried) == 0 {
		return nil
	}
	return r.project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		if err := sumEarlierBuilds(ctx, w.DB, moved); err != nil {
			return err
		}
		allNumbers, err := allNumbers(ctx, w.DB, moved)
		if err != nil {
			return err
		}
		_, err = w.ChangeLayout(ctx, func(columns layout.Layout) layout.Layout {
			for i, c := range columns {
				if moved.Column(c.Name).Moving {
					columns[i].Moving, columns[i].AllNumbers = false, slices.Contains(allNumbers, c.Number)
				}
				columns[i].Summed = c.Summed && !slices.Contains(r.tooVaried, c.Name)
			}
			return columns
		})
		return err
	})
}

// sumEarlierBuilds completes property_sums for the builds from before some properties had columns. No event in
// those has a value, or its day would have been built again.
func sumEarlierBuilds(ctx context.Context, db *clickhouse.Database, columns layout.Layout) error {
	summed := columns.Where(func(c layout.Column) bool { return c.Summed })
	if len(summed) == 0 {
		return nil
	}
	return db.Exec(ctx, fmt.Sprintf(`
		INSERT INTO property_sums (day, build, name, event, value, events)
		SELECT day, build, name, event, '', total
		FROM (SELECT day, build, event, sum(events) AS total FROM event_sums GROUP BY day, build, event) ARRAY JOIN %s AS name
		WHERE (name, build, event) NOT IN (SELECT DISTINCT name, build, event FROM property_sums WHERE name IN %[1]s)`,
		summed.NamesSQL()))
}

// allNumbers names the number columns that hold every value of their property.
func allNumbers(ctx context.Context, db *clickhouse.Database, columns layout.Layout) (names []string, err error) {
	var tests []string
	for _, c := range columns {
		if c.Number != "" {
			const nameIfNoText = "if(countIf(%s != '' AND %s IS NULL) = 0, ['%[2]s'], [])"
			tests = append(tests, fmt.Sprintf(nameIfNoText, c.Text, c.Number))
		}
	}
	if tests != nil {
		err = db.Scan(ctx, "SELECT arrayConcat("+strings.Join(tests, ", ")+") FROM events", nil, &names)
	}
	return names, err
}
