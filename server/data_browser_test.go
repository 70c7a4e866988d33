//go:build browser

package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
)

func dropFile(b *servertest.Browser, name, text string) {
	b.Navigating(func() {
		servertest.Eval[bool](b, fmt.Sprintf(`(() => {
			const dataTransfer = new DataTransfer();
			dataTransfer.items.add(new File([%q], %q));
			return document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
		})()`, text, name))
	})
}

func chooseInPreview(b *servertest.Browser, name, value string) {
	servertest.Eval[bool](b, fmt.Sprintf(`(() => {
		const control = document.querySelector('[name=%q]');
		control.value = %q;
		return control.dispatchEvent(new Event("change", { bubbles: true }));
	})()`, name, value))
	b.Until(fmt.Sprintf(`new URLSearchParams(location.search).get(%q) === %q`, name, value))
}

func loadPreviewed(b *servertest.Browser, button string) {
	b.Click(button)
	b.Until(`document.querySelector("#loading").hidden && document.querySelector("#load-result h2") !== null`)
}

func TestBrowserUploadsPreviewsLoadsAndUndoes(t *testing.T) {
	const header = "Shop export;;;\nCustomer;Date;Amount;Coupon\n"
	b := servertest.Start(t).Browser()
	b.Open("/p/{project}/data")
	dropFile(b, "march.csv", header+"ann;03/04/2025 10:00;12,50;<b>spring</b>\nbob;04/04/2025 11:00;3,00;\ncy;soon;1,00;\n")

	assert.Equal(t, []string{"Choose a column below for: User, Event. " +
		"If all rows are the same event, such as purchase, type its name instead. " +
		"The file's columns are: Customer, Date, Amount, Coupon."}, b.Texts(".preview .error"))
	b.Screenshot("data-problem")
	chooseInPreview(b, "map.user", "Customer")
	chooseInPreview(b, "event", "purchase")
	assert.Equal(t, []string{"Day and month could be swapped. Choose the date order."}, b.Texts(".preview .error"))
	chooseInPreview(b, "date_order", "dmy")
	assert.Equal(t, []string{"2025-04-03 10:00:00 +00:00", "ann", "purchase", "12.5", "Coupon=<b>spring</b>"}, b.Texts("#first-events tbody tr:first-child td"))
	b.CheckAccessibility()
	b.Screenshot("data-preview")

	loadPreviewed(b, "[data-load]")
	assert.Equal(t, []string{"2", "3", "0", "1"}, b.Texts(".tally dd"))
	assert.InDelta(t, 0.9, servertest.Eval[float64](b, `document.querySelector("#loading progress").value`), 0.001)
	b.Screenshot("data-loaded")

	b.Open("/p/{project}/data")
	dropFile(b, "april.csv", "user,date,amount,event\nbob,2025-04-04 11:00,3,purchase\ndee,2025-04-05 09:00,8,purchase\n")
	loadPreviewed(b, "[data-load]")
	assert.Equal(t, []string{"1", "2", "1", "0", "0"}, b.Texts(".tally dd"), "bob's purchase counts once")

	b.Open("/p/{project}/data")
	dropFile(b, "april.csv", "user,date,amount,event\nbob,2025-04-04 11:00,3,purchase\ndee,2025-04-05 09:00,9,purchase\n")
	loadPreviewed(b, "[data-load]")
	assert.Equal(t, []string{"This file overlaps an earlier one"}, b.Texts("#load-result h2"))
	assert.Equal(t, []string{"april.csv", "2"}, b.Texts("#replacements td:is(.path, .number)"))
	b.CheckAccessibility()
	b.Screenshot("data-overlap")
	loadPreviewed(b, "[data-load=replace]")

	b.Open("/p/{project}/data")
	b.Click(".reason summary")
	assert.Equal(t, []string{"cy;soon;1,00;"}, b.Texts(".reason pre"))
	assert.Equal(t, []string{"april.csv", "march.csv"}, b.Texts("#sources .path"))
	assert.Equal(t, []string{"purchase", "3", "Apr 5, 2025"}, b.Texts("#names td"))
	assert.Equal(t, []string{"Coupon", "1", "Apr 3, 2025"}, b.Texts("#properties td"))
	assert.True(t, strings.HasSuffix(strings.ReplaceAll(string(b.Series()["Events"]), " ", ""), "0,1,1,1]"), "%s", b.Series())
	b.CheckAccessibility()
	b.Screenshot("data")
	b.Follow("#loads tbody tr:last-child a")
	assert.Equal(t, []string{"cy;soon;1,00;"}, b.Texts("#rejected-lines .raw"))
	b.CheckAccessibility()
	b.Screenshot("data-rejects")
	b.Open("/p/{project}/data/loads")
	b.CheckAccessibility()
	b.Screenshot("data-loads")
	b.Open("/p/{project}/data")
	b.Resize(390, 800)
	b.CheckAccessibility()

	servertest.Eval[bool](b, `Boolean(window.confirm = () => true)`)
	b.Follow("#loads tbody tr:first-child button")
	assert.Equal(t, []string{"purchase", "3", "Apr 5, 2025"}, b.Texts("#names td"), "what it replaced is back")
	assert.Equal(t, []string{"2", "1"}, b.Texts("#loads tbody td:first-child"))
}
