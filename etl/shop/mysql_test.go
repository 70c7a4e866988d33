//go:build mysql

package shop_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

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
	assert.Equal(t, 1, load(), "only the table without times is read again")
	assert.Equal(t, before, parts())

	ago := func(d time.Duration) string { return time.Now().Add(-d).In(p.Location).Format(time.DateTime) }
	server.Run(fmt.Sprintf(`
		UPDATE order_info SET final_amount = 2, operate_time = '%s' WHERE id = 1;
		UPDATE order_info SET final_amount = 50, operate_time = '%s' WHERE id = 2;
		UPDATE base_province SET name = 'Capital'`, ago(30*time.Minute), ago(3*time.Hour)))
	assert.Equal(t, 2, load())
	assert.Equal(t, []string{"Capital,7.00"}, rows(t, p, "orders by=province", "province,amount"))
	server.Run("UPDATE base_province SET name = '北京'")
	_, err := shop.Load(t.Context(), p, server.Address, shop.Options{Full: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"北京,52.00"}, rows(t, p, "orders by=province", "province,amount"))

	server.Run("ALTER TABLE payment_info DROP COLUMN order_id")
	_, err = shop.Load(t.Context(), p, server.Address, shop.Options{})
	require.ErrorContains(t, err, "table payment_info has no column order_id")
	assert.NotContains(t, err.Error(), "s3cr")
	_, err = shop.Load(t.Context(), p, strings.Replace(server.Address, "#", "", 1), shop.Options{})
	require.ErrorContains(t, err, "Access denied")
	assert.NotContains(t, err.Error(), "s3cr")
}
