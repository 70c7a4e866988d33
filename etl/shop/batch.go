package shop

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/zeebo/xxh3"

	"footfall/etl/value"
	"footfall/store/privacy"
	"footfall/store/schema"
)

const (
	batchRows     = 200_000
	maxTextLength = 2000
)

// cell is a parsed value: text, a number in millionths or a time in milliseconds.
type cell struct {
	text   string
	number proto.Nullable[int64]
}

// batch parses the rows of one file or MySQL table, and stores them as versions.
type batch struct {
	*loader
	layout
	times   value.Times
	numbers value.Numbers
	// exported is when the rows were taken from the shop, in milliseconds.
	exported uint64
	// live rows are newer than anything stored, so one that says nothing new need not be kept.
	live bool
	// latest is the greatest time at which a row changed.
	latest uint64

	row              []cell
	content          []byte
	texts            []proto.ColStr
	values           []*proto.ColNullable[int64]
	changed, digests proto.ColUInt64
}

func (l *loader) newBatch(layout layout, exported uint64) *batch {
	width := len(layout.cells)
	b := &batch{
		loader: l, layout: layout, exported: exported, times: value.Times{Location: l.project.Location},
		row: make([]cell, width), texts: make([]proto.ColStr, width),
	}
	for range width {
		b.values = append(b.values, new(proto.ColInt64).Nullable())
	}
	l.counts(layout.table)
	return b
}

func isNull(text string) bool { return text == "" || text == `\N` || strings.EqualFold(text, "null") }

// parse reads a row's cells into b.row, or says why it cannot.
func (b *batch) parse(cells []string) error {
	for i, c := range b.table.columns {
		b.row[i] = cell{}
		if at := b.cells[i]; at >= 0 && c.kind != watched && !isNull(cells[at]) {
			// The value stays out of the message: in a shifted row it may be a name or an address.
			if err := b.parseCell(&b.row[i], c, cells[at]); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	if b.row[0].text == "" {
		return errors.New("the id is empty")
	}
	return nil
}

func (b *batch) parseCell(into *cell, c column, content string) (err error) {
	switch k := c.kind; {
	case k == text && (len(content) > maxTextLength || !utf8.ValidString(content)):
		return fmt.Errorf("the text is not UTF-8 of at most %d bytes", maxTextLength)
	case c.code:
		into.text, err = plainCode(content)
		return err
	case k == text:
		into.text = content
	case k == number:
		scaled, err := b.numbers.Scaled(content, schema.ValueScale)
		into.number = proto.NewNullable(scaled)
		return err
	case !strings.HasPrefix(content, "0000-00-00"): // MySQL's way to say never
		moment, err := b.times.Parse(content)
		if year := moment.Year(); err == nil && (year < 1980 || year > 2099) {
			// Shops write 1970-01-01 for not yet, and 9999-12-31 for never.
			if content == "0" || strings.HasPrefix(content, "1970-01-01") || year > 2099 && k == planned {
				return nil
			}
			return errors.New("the time is not between 1980 and 2099")
		}
		into.number = proto.NewNullable(moment.UnixMilli())
		return err
	}
	return nil
}

var (
	dressedNumber = regexp.MustCompile(`^(\d+|\d{1,3}(?:[, \x{a0}\x{202f}]\d{3})+)(?:[.,]00?)?$`)
	roundedNumber = regexp.MustCompile(`^\d[.,]\d+[eE]\+\d+$`)
	undress       = strings.NewReplacer(",", "", " ", "", "\u00a0", "", "\u202f", "")
)

// plainCode undoes what spreadsheets do to ids and codes, such as 12.0 and 1,001, which would then match nothing.
func plainCode(content string) (string, error) {
	if !strings.ContainsFunc(content, func(r rune) bool { return r < '0' || r > 'z' }) {
		return content, nil
	}
	if roundedNumber.MatchString(content) {
		return "", errors.New("a spreadsheet has rounded the id: save the column as text")
	}
	if parts := dressedNumber.FindStringSubmatch(content); parts != nil {
		return undress.Replace(parts[1]), nil
	}
	return content, nil
}

// keep adds the row that parse has read.
func (b *batch) keep(ctx context.Context) error {
	var changed uint64
	b.content = b.content[:0]
	for i, c := range b.table.columns {
		parsed := b.row[i]
		if c.kind == happened || c.kind == touched {
			changed = max(changed, uint64(parsed.number.Value))
		}
		if c.kind == text {
			b.texts[i].Append(parsed.text)
			b.content = append(binary.AppendUvarint(b.content, uint64(len(parsed.text))), parsed.text...)
		} else if c.kind.stored() {
			b.values[i].Append(parsed.number)
			if b.content = append(b.content, 0); parsed.number.Set {
				b.content = binary.AppendVarint(append(b.content, 1), parsed.number.Value)
			}
		}
	}
	b.changed, b.digests = append(b.changed, changed), append(b.digests, xxh3.Hash(b.content))
	b.latest = max(b.latest, changed)
	if b.counts(b.table).Rows++; len(b.digests) < batchRows {
		return nil
	}
	return b.flush(ctx)
}

// flush marks as due the ids whose rows differ from their newest version, and only then stores the rows.
func (b *batch) flush(ctx context.Context) error {
	if len(b.digests) == 0 {
		return nil
	}
	input, names := b.input()
	newest := fmt.Sprintf("SELECT id, argMax(digest, version) AS content, max(changed) AS at FROM %s WHERE id IN (SELECT id FROM incoming) GROUP BY id", b.table.raw())
	incoming := "incoming WHERE 1"
	if erased := privacy.ErasedRows(b.table.raw()); b.hasErasures && erased != "" {
		incoming = "incoming WHERE NOT (" + erased + ")"
	}
	insert := fmt.Sprintf("INSERT INTO %s (%s, exported) SELECT %[2]s, %d FROM %s", b.table.raw(), names, b.exported, incoming)
	if b.live {
		insert += " AND (id, digest, changed) NOT IN (" + newest + ")"
	}
	statements := []string{
		fmt.Sprintf("INSERT INTO shop_due SELECT '%s', id FROM %s AND (id, digest) NOT IN (SELECT id, content FROM (%s))", b.table.name, incoming, newest),
		insert,
	}
	if b.allDue {
		statements = statements[1:]
	}
	if b.hasErasures && b.table.raw() == schema.OrdersTable {
		statements = append(statements, privacy.NoteErasedOrders("incoming"))
	}
	for _, statement := range statements {
		if err := b.project.DB.Columnar(ctx, ch.Query{Body: statement, ExternalTable: "incoming", ExternalData: input}); err != nil {
			return fmt.Errorf("storing %s: %w", b.table.name, err)
		}
	}
	proto.Input(input).Reset()
	return nil
}

func (b *batch) input() (input []proto.InputColumn, names string) {
	input = []proto.InputColumn{{Name: "changed", Data: &b.changed}, {Name: "digest", Data: &b.digests}}
	names = "changed, digest"
	for i, c := range b.table.columns {
		if !c.kind.stored() {
			continue
		}
		var data proto.ColInput = &b.texts[i]
		if c.kind != text {
			data = proto.Alias(b.values[i], proto.ColumnType(c.sqlType()))
		}
		input, names = append(input, proto.InputColumn{Name: c.name, Data: data}), names+", "+c.name
	}
	return input, names
}
