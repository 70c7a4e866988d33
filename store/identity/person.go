package identity

import (
	"context"
	"fmt"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// UserOf returns the key under which the events of a user's or a visitor's id are stored now.
func UserOf(ctx context.Context, p *store.Project, id string) (uint64, error) {
	user := schema.Key(id)
	err := p.DB.Scan(ctx, "SELECT owner FROM ("+store.OwnersSQL(fmt.Sprint("visitor = ", user))+")", nil, &user)
	return user, err
}

// Traits returns the latest value of each of a user's properties, also those sent before they were known.
func Traits(ctx context.Context, p *store.Project, user uint64) (map[string]string, error) {
	traits := map[string]string{}
	visitors := store.OwnersSQL(fmt.Sprintf("visitor IN (SELECT visitor FROM owners WHERE user = %d)", user))
	return traits, p.DB.Each(ctx, fmt.Sprintf(`
		SELECT toString(name), argMax(value, (rank, seq, value)) AS latest FROM traits
		WHERE user = %d OR user IN (SELECT visitor FROM (%s) WHERE owner = %[1]d) GROUP BY name HAVING latest != ''`,
		user, visitors),
		nil, func(row clickhouse.Row) error {
			var name, value string
			err := row.Scan(&name, &value)
			traits[name] = value
			return err
		})
}
