package store

import (
	"context"
	"fmt"
)

// UserOf returns the key under which the events of a user's or a visitor's id are stored now.
func (p *Project) UserOf(ctx context.Context, id string) (uint64, error) {
	user := Key(id)
	err := p.DB.Scan(ctx, "SELECT owner FROM ("+ownersSQL(fmt.Sprint("visitor = ", user))+")", nil, &user)
	return user, err
}

// Traits returns the latest value of each of a user's properties, also those sent before they were known.
func (p *Project) Traits(ctx context.Context, user uint64) (map[string]string, error) {
	traits := map[string]string{}
	visitors := ownersSQL(fmt.Sprintf("visitor IN (SELECT visitor FROM owners WHERE user = %d)", user))
	return traits, p.DB.Each(ctx, fmt.Sprintf(`
		SELECT toString(name), argMax(value, (rank, seq, value)) AS latest FROM traits
		WHERE user = %d OR user IN (SELECT visitor FROM (%s) WHERE owner = %[1]d) GROUP BY name HAVING latest != ''`, user, visitors),
		nil, func(row Row) error {
			var name, value string
			err := row.Scan(&name, &value)
			traits[name] = value
			return err
		})
}
