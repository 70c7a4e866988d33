package store

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// truncateIP keeps 24 bits of an IPv4 address and 48 of an IPv6 one. Anything else, such as a host's
// name, cannot be made vague, and becomes empty.
func truncateIP(text string) string {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return ""
	}
	bits := 48
	if address = address.Unmap(); address.Is4() {
		bits = 24
	}
	return netip.PrefixFrom(address, bits).Masked().Addr().String()
}

// truncatedIPSQL is truncateIP for the column ip.
const truncatedIPSQL = `multiIf(
	isIPv4String(replaceRegexpOne(lower(ip), '^::ffff:', '')), concat(extract(ip, '[0-9]+[.][0-9]+[.][0-9]+[.]'), '0'),
	isIPv6String(ip), toString(tupleElement(IPv6CIDRToRange(toIPv6OrDefault(ip), 48), 1)), '')`

var addressPatterns = []*regexp.Regexp{
	regexp.MustCompile(`\d{1,3}(\.\d{1,3}){3}`),
	regexp.MustCompile(`(?i)[0-9a-f]{4}(:[0-9a-f]{0,4}){2,7}`),
}

// Redact returns a rejected line, and the value at fault in it, as they may be stored.
func (s *Screen) Redact(text, detail string) (string, string) {
	if len(s.users) > 0 {
		if unescaped, _ := url.QueryUnescape(text); s.namesErased(text) || unescaped != text && s.namesErased(unescaped) {
			return "(erased)", ""
		}
	}
	if s.truncateIPs {
		truncate := func(found string) string { return cmp.Or(truncateIP(found), found) }
		for _, pattern := range addressPatterns {
			text, detail = pattern.ReplaceAllStringFunc(text, truncate), pattern.ReplaceAllStringFunc(detail, truncate)
		}
	}
	return text, detail
}

// maxIDWords is enough for a UUID or an e-mail address behind a prefix.
const maxIDWords = 12

// namesErased tries every run of words as an id, because a rejected line has no fields to look in.
func (s *Screen) namesErased(text string) bool {
	starts := []int{0}
	for end := 0; end <= len(text); end++ {
		if end < len(text) && isWordByte(text[end]) {
			continue
		}
		if slices.ContainsFunc(starts, func(start int) bool { return s.erased(Key(text[start:end])) }) {
			return true
		}
		starts = append(starts[max(0, len(starts)+1-maxIDWords):], end+1)
	}
	return false
}

func isWordByte(c byte) bool {
	return c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// redactRejects swaps in a redacted copy of the rejected lines, if any needs it.
func (w *Writer) redactRejects(ctx context.Context) error {
	screen, err := w.screen(ctx)
	if err != nil || !screen.truncateIPs && len(screen.users) == 0 {
		return err
	}
	stale := false
	err = w.DB.Each(ctx, "SELECT text, detail FROM rejects", nil, func(row Row) error {
		var text, detail string
		err := row.Scan(&text, &detail)
		newText, newDetail := screen.Redact(text, detail)
		stale = stale || newText != text || newDetail != detail
		return err
	})
	if err == nil && stale {
		err = w.copyRedacted(ctx, screen)
	}
	if err != nil {
		return err
	}
	return w.DB.Exec(ctx, "DROP TABLE IF EXISTS rejects_next SYNC")
}

func (w *Writer) copyRedacted(ctx context.Context, screen *Screen) error {
	const batchBytes = 16 << 20
	if err := w.DB.execAll(ctx, "DROP TABLE IF EXISTS rejects_next SYNC", "CREATE TABLE rejects_next AS rejects"); err != nil {
		return err
	}
	var rows [][]any
	target, size := "", 0
	flush := func() error {
		full := rows
		rows, size = nil, 0
		return w.DB.Insert(ctx, target, full...)
	}
	err := w.DB.Each(ctx, "SELECT text, detail, * EXCEPT (text, detail) FROM rejects", nil, func(row Row) error {
		values, err := scanAny(row)
		if err != nil {
			return err
		}
		text, detail := screen.Redact(values[0].(string), values[1].(string))
		values[0], values[1] = text, detail
		target, rows = "rejects_next ("+strings.Join(row.Columns(), ", ")+")", append(rows, values)
		if size += len(text) + 500; size < batchBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return w.DB.Exec(ctx, "EXCHANGE TABLES rejects_next AND rejects")
}

func scanAny(row Row) ([]any, error) {
	var values []any
	for _, column := range row.ColumnTypes() {
		values = append(values, reflect.New(column.ScanType()).Interface())
	}
	err := row.Scan(values...)
	for i, pointer := range values {
		values[i] = reflect.ValueOf(pointer).Elem().Interface()
	}
	return values, err
}
