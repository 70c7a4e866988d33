package store

import (
	"context"
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

// KnownIDs returns those of some keys that belong to a user or a visitor, or to an account or a session with an
// event on some days. Only users and visitors have an index, so the others would cost a scan of all time.
func (p *Project) KnownIDs(ctx context.Context, keys []uint64, from, to calendar.Day) (known []uint64, err error) {
	asked, _ := ext.NewTable("asked", ext.Column("key", "UInt64")) // neither call can fail for this type
	_, _ = asked.Block().Columns[0].Append(keys)
	err = p.DB.Scan(clickhouse.WithExternalTable(ctx, asked), fmt.Sprintf(`
		SELECT groupUniqArray(id) FROM (
			SELECT user AS id FROM first_events WHERE user IN asked
			UNION ALL SELECT visitor FROM links WHERE visitor IN asked
			UNION ALL SELECT DISTINCT session FROM events WHERE %[1]s AND session IN asked
			UNION ALL SELECT DISTINCT xxh3(account) FROM events WHERE %[1]s AND account != '' AND xxh3(account) IN asked)`,
		"day BETWEEN "+from.SQL()+" AND "+to.SQL()), nil, &known)
	return known, err
}
