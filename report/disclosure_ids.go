package report

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// An id need have no shape, so the parts of a text are looked up among the ids that the project stores.

// maxIDTokens lets an id have five words and the marks between them.
const maxIDTokens = 9

var (
	token = regexp.MustCompile(`[\pL\pN]+|[^\pL\pN]`)
	// commonplace parts are somebody's id by chance, as 404 is in a project that numbers its users.
	commonplace = regexp.MustCompile(`^([\d.,:-]+|.)$`)
	// freeField names the fields of events in which senders write what they like.
	freeField = regexp.MustCompile(`(?s)^(event|page|referrer|item|channel|device_model|(prop|user)\..+)$`)
)

// stretch is where a part of a text begins and ends.
type stretch [2]int

func (s stretch) of(text string) string { return text[s[0]:s[1]] }

// partsOf lists what may be an id: any few words and marks, within one segment of a path.
func partsOf(text string) (parts []stretch) {
	tokens := token.FindAllStringIndex(text, -1)
	for i, first := range tokens {
		for _, last := range tokens[i:min(i+maxIDTokens, len(tokens))] {
			part := text[first[0]:last[1]]
			if part[0] == ' ' || part[len(part)-1] == '/' {
				break
			}
			if part[len(part)-1] != ' ' && !store.IsPlaceholder(part) {
				parts = append(parts, stretch{first[0], last[1]})
			}
		}
	}
	return parts
}

func keysOf(part string) [2]uint64 {
	return [2]uint64{schema.Key(part), schema.Key(strings.ToLower(part))}
}

// freeText is a field that holds free text, with its rows and the ids of whom a row is from.
type freeText struct {
	query.Field
	source  *plan.Source
	senders string
}

// productFields are those of order lines that events' items and properties fill.
var productFields = []string{"sku", "sku_id", "spu", "brand", "category1", "category2", "category3"}

// freeFields picks those of some fields that hold free text.
func freeFields(ctx context.Context, p *plan.Plan, names ...string) (fields []freeText, err error) {
	for _, name := range names {
		name = shownBy(p, name)
		if slices.Contains(productFields, name) {
			field := query.Field{Name: name, Type: query.Text, Source: name}
			fields = append(fields, freeText{field, plan.OrderLines, "buyer_id"})
		}
		if !freeField.MatchString(name) {
			continue
		}
		field, err := p.OptionalField(ctx, name)
		if err != nil {
			return nil, err
		}
		if field.IsFreeText() {
			fields = append(fields, freeText{field, plan.Events, "user_id, anonymous_id, account"})
		}
	}
	return fields, nil
}

// idsIn finds the stored ids in some values of the named fields. A value without one has no entry.
func idsIn(ctx context.Context, p *plan.Plan, texts []string, names ...string) (map[string][]stretch, error) {
	fields, err := freeFields(ctx, p, names...)
	if err != nil || len(fields) == 0 || len(texts) == 0 {
		return nil, err
	}
	found, keys := map[string][]stretch{}, map[uint64]bool{}
	for _, text := range texts {
		found[text] = partsOf(text)
		for _, part := range found[text] {
			for _, key := range keysOf(part.of(text)) {
				keys[key] = false
			}
		}
	}
	known, err := p.Project.KnownIDs(ctx, slices.Collect(maps.Keys(keys)), p.From, p.To)
	if err != nil {
		return nil, err
	}
	for _, key := range known {
		keys[key] = true
	}
	var doubtful []uint64
	keepParts(found, func(text, part string) bool {
		own := keysOf(part)
		isID := keys[own[0]] || keys[own[1]]
		if isID && commonplace.MatchString(part) {
			doubtful = append(doubtful, schema.Key(text))
		}
		return isID
	})
	owners, err := ownersOf(ctx, p, fields, doubtful)
	keepParts(found, func(text, part string) bool {
		return !commonplace.MatchString(part) || slices.Contains(owners[text], part)
	})
	return found, err
}

func keepParts(found map[string][]stretch, keep func(text, part string) bool) {
	for text, parts := range found {
		found[text] = slices.DeleteFunc(parts, func(part stretch) bool { return !keep(text, part.of(text)) })
		if len(found[text]) == 0 {
			delete(found, text)
		}
	}
}

// ownersOf gives the ids within those of some values, known by their keys, that mostly come from whom they name.
func ownersOf(ctx context.Context, p *plan.Plan, fields []freeText, values []uint64) (map[string][]string, error) {
	owners := map[string][]string{}
	for i := 0; i < len(fields) && len(values) > 0; i++ {
		p := p.On(fields[i].source).Filtered(nil).GroupedBy(fields[i].Field)
		err := p.Each(plan.WithChosen(ctx, values), p.SQL(`
			SELECT shown, groupUniqArrayArray(own) FROM (
				SELECT CAST($text AS String) AS shown,
					arrayFilter(id -> id != '' AND position(shown, id) > 0, [$senders]) AS own $by_values
				FROM $source WHERE $range AND xxh3(shown) IN chosen)
			GROUP BY shown HAVING 2 * countIf(notEmpty(own)) > count()`,
			plan.Parts{
				"source": p.Rows(fields[i].source), "text": plan.TextSQL(plan.Alias(0)), "senders": fields[i].senders,
			}),
			func(row clickhouse.Row) error {
				var shown string
				var ids []string
				err := row.Scan(&shown, &ids)
				owners[shown] = append(owners[shown], ids...)
				return err
			})
		if err != nil {
			return nil, err
		}
	}
	return owners, nil
}

// A filter that could match more values than these, or more with ids, is refused.
const maxValuesChecked, maxValuesExcluded = 100_000, 10_000

// valuesWithIDs lists the stored values of a field that pass some comparisons and hold an id of no known shape.
// It looks at all time, since a report may read beyond its range.
func (d disclosure) valuesWithIDs(ctx context.Context, name string, passing []query.Comparison) ([]string, error) {
	fields, err := freeFields(ctx, d.plan, name)
	if err != nil || len(fields) == 0 {
		return nil, err
	}
	filter := query.Filter{Field: fields[0].Field, Comparisons: passing}
	p := d.plan.On(fields[0].source).AllTime().Filtered(query.Filters{filter}).GroupedBy(filter.Field)
	var values []string
	err = p.Scan(ctx, p.SQL(`
		SELECT groupArray(shown) FROM (
			SELECT shown FROM (
				SELECT DISTINCT CAST($text AS String) AS shown
				FROM (SELECT 1 $by_values FROM $source WHERE $range AND $filters))
			WHERE NOT match(shown, $shaped) LIMIT $most)`,
		plan.Parts{
			"source": p.Rows(fields[0].source), "text": plan.TextSQL(plan.Alias(0)), "shaped": p.Bind(d.personal.String()),
			"most": strconv.Itoa(maxValuesChecked + 1),
		}), &values)
	if err != nil || len(values) > maxValuesChecked {
		return nil, cmp.Or(err, ErrPersonal)
	}
	found, err := idsIn(ctx, p, values, name)
	if len(found) > maxValuesExcluded {
		return nil, ErrPersonal
	}
	return slices.Sorted(maps.Keys(found)), err
}
