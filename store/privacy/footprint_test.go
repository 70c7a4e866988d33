package privacy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop/shoptest"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/privacy"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

func by(user, account string) schema.Event {
	return schema.Event{Time: storetest.At("2025-03-01 10:00:00"), User: user, Account: account, Name: "open"}
}

func erase(t *testing.T, project *store.Project, subject privacy.Subject) privacy.Footprint {
	t.Helper()
	found, err := subject.Erase(t.Context(), project)
	require.NoError(t, err)
	return found
}

func usersLeft(t *testing.T, project *store.Project) string {
	t.Helper()
	return sample.Text(t, project, "SELECT concat(user_id, '@', account) FROM events")
}

func TestErasingAUserSparesColleagues(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, by("alice", "acme"), by("bob", "acme"), by("carol", "acme"), by("dan", "solo"), by("", "solo"))
	loadOrders := func() {
		shoptest.Load(t, project, shoptest.Folder(t, shoptest.Files{"order_info.csv": "id,total_amount,user_id,create_time\n" +
			"of-acme,30,acme,2025-03-01T09:00:00Z\nof-solo,10,solo,2025-03-01T09:00:00Z\n"}))
	}
	loadOrders()

	found := erase(t, project, privacy.Subject{ID: "alice"})
	assert.Equal(t, []uint64{1, 1, 0}, []uint64{found.Users, found.Events, found.Orders})
	assert.Equal(t, []privacy.SharedAccount{{ID: "acme", OtherUsers: 2}}, found.SharedAccounts)

	found = erase(t, project, privacy.Subject{ID: "dan"})
	assert.Equal(t, []uint64{1, 2, 1}, []uint64{found.Users, found.Events, found.Orders})
	storetest.Insert(t, project, by("alice", "acme"), by("", "solo"), by("newcomer", "solo"))
	loadOrders()
	assert.Equal(t, "('bob@acme') ('carol@acme') ('newcomer@solo')", usersLeft(t, project))
	assert.Equal(t, "('of-acme')", sample.Text(t, project, "SELECT order_id FROM order_facts"))

	found = erase(t, project, privacy.Subject{ID: "acme"})
	assert.Equal(t, []uint64{2, 2, 1}, []uint64{found.Users, found.Events, found.Orders})
	assert.Equal(t, "('newcomer@solo')", usersLeft(t, project))
}

func TestAUserAndAnAccountWithOneIDAreErasedApart(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	events := []schema.Event{by("12", "7"), by("7", "12"), by("8", "12"), by("9", "7")}
	storetest.Insert(t, project, events...)
	erase(t, project, privacy.Subject{ID: "12"})
	assert.Zero(t, erase(t, project, privacy.Subject{ID: "12"}).Events, "a repeat must not turn to the account")
	assert.Equal(t, "('7@12') ('8@12') ('9@7')", usersLeft(t, project))

	erase(t, project, privacy.Subject{ID: "7", IsAccount: true})
	assert.Equal(t, "('7@12') ('8@12')", usersLeft(t, project))
	assert.Equal(t, 2, storetest.Insert(t, project, events...).Withheld)
}

func TestOnlyAWholeIDBlanksARejectedLine(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	require.NoError(t, project.DB.Exec(t.Context(),
		"INSERT INTO erased SELECT 'person', xxh3(arrayJoin(['12', 'ann', 'eve@example.com']))"))
	filter, err := project.FilterFor(t.Context(), store.Privacy{HasErasures: true})
	require.NoError(t, err)
	for _, line := range []string{
		"bob,2025-12-01 10:00:00,x", "bob,2025-03-12T10:12:12Z", "bob,12/01/2025", "bob;01.12.2025", "bob,1/12/25 12:30",
		`10.0.0.12 - - [12/Dec/2025:12:00:12 +0000] "GET /"`, "Dec 12, 2025 bob", "bob,12 December 2025", "2025年12月",
		"user-12,x", "bob,12.50", "ann@example.com,x", "mary.ann,x", "112,x",
	} {
		text, _ := filter.Redact(line, "")
		assert.Equal(t, line, text)
	}
	for _, line := range []string{
		"12,2025-12-01", "2025-12-01 10:00:00,12,x", "2025-12-01 12 open", `{"user":12}`, `{"user":"12"}`, "GET /?uid=12&a=b",
		"user:12", "GET /users/12", "12", "ann\tx", "mail_eve@example.com", "u=eve%40example.com",
	} {
		text, _ := filter.Redact(line, "")
		assert.Equal(t, "(erased)", text, line)
	}
}

func TestErasuresOfTheFirstFormatHold(t *testing.T) {
	t.Parallel()
	const lastOfFormat1 = 9
	ctx, s := t.Context(), storetest.Shared(t)
	db := storetest.DatabaseAt(t, s, lastOfFormat1)
	require.NoError(t, db.Exec(ctx, "INSERT INTO erased VALUES ('person', xxh3('ann')), ('device', xxh3('phone'))"))
	require.NoError(t, s.Migrate(ctx, db, clickhouse.ProjectSchema))
	filter, err := (&store.Project{DB: db}).FilterFor(ctx, store.Privacy{HasErasures: true})
	require.NoError(t, err)
	for ids, want := range map[[2]string]bool{
		{"ann", ""}: true, {"kiosk", "ann"}: true, {"phone", ""}: true, {"bob", "phone"}: false,
	} {
		assert.Equal(t, want, filter.Forbids(schema.Key(ids[0]), schema.Key(ids[1])), ids)
	}
}
