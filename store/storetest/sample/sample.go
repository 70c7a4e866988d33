// Package sample fills a project with a little of everything, for tests that concern all tables.
package sample

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/etl/shop/shoptest"
	"footfall/store"
)

// Ann is the user ann@example.com, with the visitor id phone-7f3 and the account acct-41. She has used
// tablet-9 alone, and kiosk-2 as Bob has too.
const events = `{"time":"2025-03-01T10:00:00Z","anonymous_id":"phone-7f3","event":"page_view","page":"/","ip":"203.0.113.57"}
{"time":"2025-03-01T10:05:00Z","user_id":"ann@example.com","anonymous_id":"phone-7f3","account":"acct-41","event":"login"}
{"time":"2025-03-01T11:00:00Z","user_id":"bob","event":"page_view","page":"/","ip":"2001:db8:1:2::5","plan":"pro"}
{"time":"2025-03-02T03:30:00Z","user_id":"bob","event":"purchase","value":12.5,"order_id":"e-1","ip":"::ffff:198.51.100.9"}
{"time":"2025-03-02T09:00:00Z","user_id":"ann@example.com","event":"purchase","value":30,"order_id":"e-2"}
{"time":"2025-03-02T09:30:00Z","user_id":"tablet-9","event":"page_view","page":"/cart","ip":"host.example.com"}
{"time":"2025-03-02T09:31:00Z","user_id":"tablet-9","account":"acct-41","event":"login"}
{"time":"2025-03-02T12:00:00Z","user_id":"kiosk-2","account":"acct-41","event":"login"}
{"time":"2025-03-03T12:00:00Z","user_id":"kiosk-2","account":"acct-52","event":"login"}
{"time":"never","user_id":"ann@example.com","event":"login"}
{"time":"never","user_id":"bob","event":"login","ip":"198.51.100.9"}
`

// Events loads the same log at each call, with two rejected lines.
func Events(t testing.TB, project *store.Project) etl.Summary {
	t.Helper()
	path := filepath.Join(shoptest.Folder(t, shoptest.Files{"events.jsonl": events}), "events.jsonl")
	summary, err := etl.Load(t.Context(), project, []string{path}, etl.Options{})
	require.NoError(t, err)
	return summary
}

// Shop loads business tables with one order each of Ann's and Bob's.
func Shop(t testing.TB, project *store.Project) {
	t.Helper()
	shoptest.Load(t, project, shoptest.Folder(t, shoptest.Files{
		"order_info.csv":   "id,total_amount,user_id,create_time\nord-ann,30,acct-41,2025-03-02T09:00:00Z\nord-bob,12.5,acct-52,2025-03-02T03:30:00Z\n",
		"order_detail.csv": "id,order_id,sku_id,sku_num,order_price\n1,ord-ann,tea,1,30\n2,ord-bob,tea,1,12.5\n",
		"payment_info.csv": "id,order_id,total_amount,callback_time\n1,ord-ann,30,2025-03-02T09:01:00Z\n",
		"cart_info.csv":    "id,user_id,sku_id,create_time\n1,acct-41,tea,2025-03-02T08:00:00Z\n",
		"user_info.csv":    "id,gender\nacct-41,F\nacct-52,M\n",
	}))
}

// Text returns a query's rows as one sorted text.
func Text(t testing.TB, project *store.Project, sql string) (text string) {
	t.Helper()
	require.NoError(t, project.DB.Scan(t.Context(),
		"SELECT arrayStringConcat(arraySort(groupArray(toString(tuple(*)))), ' ') FROM ("+sql+")", nil, &text))
	return text
}

// Trait is an expression over the column user that gives a user property, empty without one.
func Trait(name string) string {
	values := "(SELECT groupArray((user, value)) FROM user_properties WHERE name = '" + name + "')"
	return "transform(user, " + values + ".1, " + values + ".2, '')"
}
