package property

import (
	"context"
	"errors"
	"fmt"

	"footfall/query"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/property/datatype"
	"footfall/store/property/layout"
)

// ErrType says that there is no such type.
var ErrType = errors.New("choose text, number, boolean, time, list or version")

// overrides holds the types that editors have chosen, by the properties' names.
type overrides map[string]query.Type

func overrideRecords(p *store.Project) catalog.Records[overrides] {
	return catalog.RecordsOf[overrides](p.Store.Catalog, "property-types")
}

func readOverrides(ctx context.Context, p *store.Project) (overrides, error) {
	chosen, err := overrideRecords(p).Get(ctx, p.Name+"/")
	if errors.Is(err, catalog.ErrNotFound) {
		return overrides{}, nil
	}
	return chosen, err
}

// SetType overrides the type that a property's values suggest. The empty type ends that.
func SetType(ctx context.Context, p *store.Project, name string, t query.Type) error {
	if t != "" && !t.SuitsProperty() {
		return fmt.Errorf("unknown type %q: %w", t, ErrType)
	}
	return overrideRecords(p).Locked(ctx, func() error {
		chosen, err := readOverrides(ctx, p)
		if err != nil {
			return err
		}
		if chosen[name] = t; t == "" {
			delete(chosen, name)
		}
		defer p.DB.PropertyCache.Writing()()
		return overrideRecords(p).Put(ctx, p.Name+"/", chosen)
	})
}

// TraitType judges a user property by every value that it has been given, and says whether there is any.
func TraitType(ctx context.Context, p *store.Project, name string) (_ query.Type, known bool, _ error) {
	m, err := Published(ctx, p)
	if err != nil {
		return "", false, err
	}
	found, err := remember(p.DB, "trait "+name, memoVersion{uint64(m.Run), m.Latest}, func() ([]summary, error) {
		return clickhouse.Select[summary](ctx, p.DB, fmt.Sprintf(`
			WITH %s AS kind SELECT %s
			FROM (SELECT value, count() AS given FROM traits WHERE name = @name AND value != '' GROUP BY value)`,
			datatype.KindSQL("value"), datatype.CountsSQL("kind", "given")), clickhouse.Named("name", name))
	})
	if err != nil {
		return "", false, err
	}
	return datatype.Judge(name, found[0].Counts), found[0].Values > 0, nil
}

// Traits describes the most common user properties. Their Count is one of users.
func Traits(ctx context.Context, p *store.Project) (all []Property, _ error) {
	found, err := clickhouse.Select[summary](ctx, p.DB, fmt.Sprintf(`
		WITH %s AS kind
		SELECT toString(name) AS name, %s, uniqExact(user) AS among,
			arrayMap(one -> leftUTF8(toValidUTF8(one), 100), topK(%d)(value)) AS some
		FROM traits WHERE value != '' GROUP BY name ORDER BY among DESC, name LIMIT %d`,
		datatype.KindSQL("value"), datatype.CountsSQL("kind", "toUInt64(1)"), maxExamples, MaxListed))
	for _, s := range found {
		all = append(all, Property{
			Column: layout.Column{Name: s.Name}, Type: datatype.Judge(s.Name, s.Counts),
			Count: int64(s.Among), Examples: s.Examples,
		})
	}
	return all, err
}
