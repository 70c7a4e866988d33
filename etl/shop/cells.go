package shop

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/store/schema"
)

const maxTextLength = 2000

// cell is a parsed value: text, a number in millionths or a time in milliseconds.
type cell struct {
	text   string
	number proto.Nullable[int64]
}

func isNull(text string) bool { return text == "" || text == `\N` || strings.EqualFold(text, "null") }

// parse reads a row's cells into b.row, or says why it cannot.
func (b *batch) parse(cells []string) error {
	for i, c := range b.table.columns {
		b.row[i] = cell{}
		if at := b.cells[i]; at >= 0 && !isNull(cells[at]) {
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
		if statuses := b.options.Mapping.Statuses[c.name]; statuses != nil {
			into.text = cmp.Or(statuses[strings.ToLower(into.text)], into.text)
		}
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
