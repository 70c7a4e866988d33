//go:build postgres

package shop_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/store/pgdb"
	"footfall/store/pgdb/pgtest"
	"footfall/store/storetest"
)

func TestPostgresIsReadIncrementally(t *testing.T) {
	server, p := pgtest.Start(t), storetest.Project(t, "America/Los_Angeles")
	server.Run(`
		CREATE TABLE order_info (id BIGINT, final_amount NUMERIC(16, 3), create_time TIMESTAMP,
			operate_time TIMESTAMP, province_id INT, consignee TEXT);
		CREATE TABLE payment_info (id INT, order_id BIGINT, total_amount MONEY, callback_time TIMESTAMPTZ);
		CREATE TABLE base_province (id SMALLINT, name CHAR(20));
		INSERT INTO order_info VALUES (1, 1.500, '2025-03-01 23:00:00.25', 'infinity', 1, 'x'),
			(2, 5, '2025-03-01 10:00:00', NULL, 1, 'y');
		INSERT INTO payment_info VALUES (1, 1, 1.5, '2025-03-02 07:30:00Z');
		INSERT INTO base_province VALUES (1, '北京')`)
	load := func() int {
		read, _ := shoptest.Load(t, p, server.Address).Totals()
		return read
	}
	assert.Equal(t, 4, load())
	assert.Equal(t, []string{"北京,6.50,1.50"}, rows(t, p, "orders by=province", "province,amount,paid_amount"))
	assert.Equal(t, []string{"2025-03-01T23:30:00-08:00"}, rows(t, p, "rows of=payments", "time"))
	assert.Zero(t, load())

	// A new row with an old time, a change without a new time, and a time that is moved back.
	server.Run(`
		INSERT INTO order_info VALUES (900, 7, '2021-01-01 10:00:00', NULL, 1, 'z');
		UPDATE order_info SET final_amount = 50, create_time = '2025-02-01 10:00:00' WHERE id = 2`)
	assert.Equal(t, 3, load())
	months := func() []string { return rows(t, p, "orders interval=month by=province", "period,province,amount") }
	corrected := []string{"2021-01-01,北京,7.00", "2025-02-01,北京,50.00", "2025-03-01,北京,1.50"}
	assert.Equal(t, corrected, months())

	server.Run("UPDATE order_info SET province_id = NULL WHERE id = 900; UPDATE order_info SET consignee = 'w'")
	assert.Equal(t, 1, load(), "only that row's bucket is read")
	assert.Equal(t, "2021-01-01,,7.00", months()[0])
	unload(t, p, 3)
	assert.Equal(t, corrected, months())

	server.Run("DELETE FROM order_info WHERE id = 1")
	assert.Equal(t, 1, shoptest.Load(t, p, server.Address).Tables[0].Gone)
	loads, err := shop.Loads(t.Context(), p, 9, 1)
	require.NoError(t, err)
	assert.NotContains(t, loads[0].Source, "s3cr")

	_, err = shop.Load(t.Context(), p, strings.Replace(server.Address, "#", "", 1), shop.Options{})
	require.ErrorContains(t, err, "password authentication failed")
	assert.NotContains(t, err.Error(), "s3cr")
	t.Setenv(pgdb.PasswordVariable, pgtest.Password)
	assert.Zero(t, shoptest.Load(t, p, strings.Replace(server.Address, ":"+pgtest.Password, "", 1)).Number)
}

func TestPostgresWithItsOwnNames(t *testing.T) {
	server, p := pgtest.Start(t), storetest.Project(t, "UTC")
	server.Run(`
		CREATE SCHEMA "Store";
		CREATE TYPE state AS ENUM ('boxed', 'lost');
		CREATE DOMAIN moment AS TIMESTAMPTZ;
		CREATE TABLE "Store"."Order" (id UUID, buyer BYTEA, "grand""Total" FLOAT8, state state, "createdAt" moment,
			email TEXT);
		INSERT INTO "Store"."Order" VALUES
			('20ff1e2a-9c3b-4d5e-8f60-718293a4b500', '\x00ff', 12.5, 'boxed', '2025-03-01 10:00+02', 'a@example.com');
		CREATE ROLE reader LOGIN PASSWORD 'x';
		GRANT USAGE ON SCHEMA "Store" TO reader;
		GRANT SELECT (id, buyer, "grand""Total", state, "createdAt") ON "Store"."Order" TO reader`)
	address := strings.Replace(server.Address, "footfall:"+pgtest.Password, "reader:x", 1) + "&schema=Store"
	const names = `
		tables.order_info = "order"
		columns.order_info = {user_id = "buyer", total_amount = 'grand"Total', order_status = "state",` +
		` create_time = "createdAt"}
		`
	load := func(mapping string) error {
		_, err := shop.Load(t.Context(), p, address, shop.Options{Mapping: readMapping(t, mapping)})
		return err
	}
	require.ErrorContains(t, load(""), "can read no business table")
	require.ErrorContains(t, load(names+`tables.sku_info = "goods"`), "can read no table goods")
	require.NoError(t, load(names))
	require.NoError(t, load(names+`statuses.order_status.boxed = "paid"`))
	assert.Equal(t, []string{"20ff1e2a-9c3b-4d5e-8f60-718293a4b500,00ff,paid,12.50"},
		rows(t, p, "orders by=order,buyer,stage", "order,buyer,stage,amount"))
	assert.Equal(t, []string{"2025-03-01T08:00:00Z"}, rows(t, p, "order-flow", "placed"))
}
