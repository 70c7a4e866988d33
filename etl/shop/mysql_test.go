//go:build mysql

package shop_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop"
	"footfall/etl/shop/shoptest"
	"footfall/store/mysqldb/mysqltest"
	"footfall/store/storetest"
)

func TestMySQLIsReadIncrementally(t *testing.T) {
	server, p := mysqltest.Start(t), storetest.Project(t, "America/Los_Angeles")
	server.Run(`
		SET sql_mode = '', time_zone = '+00:00';
		CREATE TABLE order_info (id BIGINT, final_amount DECIMAL(16, 3), create_time DATETIME, operate_time DATETIME, province_id INT, consignee TEXT);
		CREATE TABLE payment_info (id BIGINT, order_id BIGINT, total_amount DECIMAL(16, 2), callback_time TIMESTAMP NULL);
		CREATE TABLE base_province (id INT, name VARCHAR(20));
		INSERT INTO order_info VALUES (1, 1.500, '2025-03-01 23:00:00', '0000-00-00', 1, 'x'), (2, 5, '2025-03-01 10:00:00', NULL, 1, 'y');
		INSERT INTO payment_info VALUES (1, 1, 1.5, '2025-03-02 07:30:00');
		INSERT INTO base_province VALUES (1, '北京')`)
	load := func() int {
		read, _ := shoptest.Load(t, p, server.Address).Totals()
		return read
	}
	assert.Equal(t, 4, load())
	assert.Equal(t, []string{"北京,6.50,1.50"}, rows(t, p, "orders by=province", "province,amount,paid_amount"))
	assert.Equal(t, []string{"2025-03-01T23:30:00-08:00"}, rows(t, p, "rows of=payments", "time"))

	parts := func() (names string) {
		require.NoError(t, p.DB.Scan(t.Context(), "SELECT toString(groupUniqArray(_part)) FROM order_facts", nil, &names))
		return names
	}
	before := parts()
	assert.Zero(t, load())
	assert.Equal(t, before, parts())

	// A new row with an old time, a change without a new time, and a time that is moved back.
	server.Run(`
		INSERT INTO order_info VALUES (900, 7, '2021-01-01 10:00:00', NULL, 1, 'z');
		UPDATE order_info SET final_amount = 50, create_time = '2025-02-01 10:00:00' WHERE id = 2;
		UPDATE base_province SET name = 'Capital'`)
	assert.Equal(t, 4, load())
	const byMonth = "period,province,amount"
	corrected := []string{"2021-01-01,Capital,7.00", "2025-02-01,Capital,50.00", "2025-03-01,Capital,1.50"}
	assert.Equal(t, corrected, rows(t, p, "orders interval=month by=province", byMonth))

	server.Run("UPDATE order_info SET province_id = NULL, consignee = 'w' WHERE id = 900")
	assert.Equal(t, 1, load(), "only that row's bucket is read")
	assert.Equal(t, []string{"Capital,51.50", ",7.00"}, rows(t, p, "orders by=province", "province,amount"))
	unload(t, p, 3)
	assert.Equal(t, corrected, rows(t, p, "orders interval=month by=province", byMonth))
	unload(t, p, 1)
	assert.Equal(t, []string{"58.50,1.50"}, rows(t, p, "orders", "amount,paid_amount"), "load 2 read these rows too")

	server.Run("DELETE FROM order_info WHERE id = 1; UPDATE order_info SET create_time = '1900-01-01' WHERE id = 2")
	for range 2 {
		summary, err := shop.Load(t.Context(), p, server.Address, shop.Options{})
		require.NoError(t, err)
		require.NoError(t, summary.Failure())
		assert.Equal(t, []int{1, 1}, []int{summary.Tables[0].Gone, summary.Tables[0].Rejected})
	}
	assert.Equal(t, []string{"58.50"}, rows(t, p, "orders", "amount"))

	server.Run("ALTER TABLE payment_info DROP COLUMN order_id")
	_, err := shop.Load(t.Context(), p, server.Address, shop.Options{})
	require.ErrorContains(t, err, "table payment_info has no column order_id")
	assert.NotContains(t, err.Error(), "s3cr")
	_, err = shop.Load(t.Context(), p, strings.Replace(server.Address, "#", "", 1), shop.Options{})
	require.ErrorContains(t, err, "Access denied")
	assert.NotContains(t, err.Error(), "s3cr")
}

func TestMySQLFloatsKeepTheirCents(t *testing.T) {
	server, p := mysqltest.Start(t), storetest.Project(t, "UTC")
	server.Run(`
		CREATE TABLE order_info (id INT, total_amount FLOAT, create_time DATE);
		INSERT INTO order_info VALUES (1, 0, '2025-03-01'), (2, 19.9, '2025-03-01')`)
	for _, amount := range []string{"12345.67", "12345.72"} {
		server.Run("UPDATE order_info SET total_amount = " + amount + " WHERE id = 1")
		shoptest.Load(t, p, server.Address)
		assert.Equal(t, []string{amount, "19.90"}, rows(t, p, "orders by=order", "amount"))
	}
}

func TestMySQLIDsMayBeBinary(t *testing.T) {
	server, p := mysqltest.Start(t), storetest.Project(t, "UTC")
	server.Run(`
		CREATE TABLE order_info (id BINARY(16), user_id VARBINARY(20), total_amount INT, create_time DATE);
		CREATE TABLE payment_info (id INT, order_id BINARY(16), total_amount INT, callback_time DATE);
		INSERT INTO order_info VALUES (UNHEX('20ff1e2a9c3b4d5e8f60718293a4b500'), 'ann', 5, '2025-03-01');
		INSERT INTO payment_info SELECT 1, id, 5, create_time FROM order_info`)
	shoptest.Load(t, p, server.Address)
	server.Run("UPDATE order_info SET total_amount = 6")
	shoptest.Load(t, p, server.Address)
	const columns = "order,buyer,amount,paid_amount"
	want := []string{"20ff1e2a-9c3b-4d5e-8f60-718293a4b500,ann,6.00,5.00"}
	assert.Equal(t, want, rows(t, p, "orders by=order,buyer", columns))

	shoptest.Load(t, p, shoptest.Folder(t, shoptest.Files{
		"order_info.csv": "id,total_amount,create_time\n20ff1e2a-9c3b-4d5e-8f60-718293a4b500,9,2025-03-01\n",
	}))
	_, err := shop.Load(t.Context(), p, server.Address, shop.Options{Full: true})
	require.NoError(t, err)
	assert.Equal(t, want, rows(t, p, "orders by=order,buyer", columns), "a full load replaces what a file said")
}
