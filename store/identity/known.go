package identity

import (
	"context"
	"fmt"

	"footfall/store"
	"footfall/store/clickhouse"
)

// KnownAs returns the ids of the users to whom some visitors are linked, even if their events have not moved yet.
func KnownAs(ctx context.Context, p *store.Project, visitors []uint64) (ids map[uint64]string, err error) {
	if len(visitors) == 0 {
		return nil, nil
	}
	list := clickhouse.NumberList(visitors)
	err = p.DB.Scan(ctx, fmt.Sprintf("SELECT mapFromArrays(groupArray(visitor), groupArray(due_id)) FROM (%s)",
		dueOwnersSQL("visitor IN "+list, "user IN "+list)), nil, &ids)
	return ids, err
}
