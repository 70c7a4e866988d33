package commerce

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/report"
)

// listing is a kind of fact that the rows report shows. Every field is both a column and a filter.
type listing struct {
	name, source, needs string
	fields              []report.Field
	// closes is SQL for the time at which a fact closes, for those that accumulate.
	closes string
}

func field(name, label string, kind report.Type, sql string) report.Field {
	return report.Field{Name: name, Label: label, Type: kind, SQL: sql}
}

func init() {
	amount, units := field("amount", "Amount", report.Money, "amount"), field("units", "Units", report.Number, "units")
	payment := []report.Field{
		orderField, buyerField, provinceField, textField("payment_type", "Payment method"), field("status", "Status", report.Text, "payment_status"),
		amount, currencyField, field("created", "Created", report.Time, "created_at"),
	}
	action := []report.Field{buyerField, skuIDField, skuField, brandField}
	ofKind := func(table, kind string) string { return "(SELECT * FROM " + table + " WHERE kind = '" + kind + "')" }
	for _, l := range []listing{
		{"order_lines", "line_facts", "order_detail", slices.Concat([]report.Field{orderField, buyerField, provinceField, statusField}, productFields, []report.Field{
			units, amount, field("original_amount", "Before discounts", report.Money, "original_amount"),
			field("activity_discount", "Activity discount", report.Money, "activity_discount"),
			field("coupon_discount", "Coupon discount", report.Money, "coupon_discount"), currencyField,
		}), ""},
		{"payments", ofKind("payment_facts", "payment"), "payment_info", payment, "if(closed, time, NULL)"},
		{"refunds", ofKind("payment_facts", "refund"), "refund_payment", slices.Concat(payment, []report.Field{skuIDField, skuField}), "if(closed, time, NULL)"},
		{"coupon_uses", "coupon_facts", "coupon_use", []report.Field{
			couponField, couponIDField, buyerField, orderField, statusField, field("ordered", "Ordered at", report.Time, "ordered_at"),
			field("used", "Used at", report.Time, "used_at"), field("expires", "Expires", report.Time, "expires_at"),
		}, "coalesce(used_at, if(expires_at <= now(), expires_at, NULL))"},
		{"carts", ofKind("action_facts", "cart"), "cart_info", slices.Concat(action, []report.Field{
			units, field("price", "Price", report.Money, "amount"), field("source_type", "Source", report.Text, "code"),
			field("ordered", "Ordered at", report.Time, "ended_at"),
		}), ""},
		{"favourites", ofKind("action_facts", "favourite"), "favor_info", slices.Concat(action, []report.Field{field("cancelled", "Cancelled", report.Time, "ended_at")}), ""},
		{"reviews", ofKind("action_facts", "review"), "comment_info", slices.Concat(action, []report.Field{
			orderField, field("appraise", "Grade code", report.Text, "code"),
			field("grade", "Grade", report.Text, "transform(code, ['1201', '1202', '1203', '1204'], ['good', 'middling', 'bad', 'automatic'], code)"),
		}), ""},
		{"refund_requests", ofKind("action_facts", "refund_request"), "order_refund_info", slices.Concat(action, []report.Field{
			orderField, field("reason", "Reason", report.Text, "code"), units, amount,
		}), ""},
	} {
		l.fields = slices.Concat([]report.Field{field("time", "Time", report.Time, "time"), textField("id", "Id")}, l.fields)
		filterable := slices.DeleteFunc(slices.Clone(l.fields), func(f report.Field) bool { return f.Type == report.Time })
		report.RegisterRows(report.RowSource{Name: l.name, Fields: report.FieldSet{Listed: filterable, Source: l.source, Segments: report.SegmentsByReport}, Run: runner(l.run).answer})
	}
}

func (l listing) run(ctx context.Context, q *query) (*report.Table, error) {
	q.has(l.needs)
	q.orphansOf = []string{l.needs}
	var columns []report.Column
	var selected []string
	for _, f := range l.fields {
		if f != currencyField || q.hasCurrencies() {
			columns, selected = append(columns, report.Column{Name: f.Name, Label: f.Label, Type: f.Type, Key: f.Name == "id"}), append(selected, f.SQL)
		}
	}
	if l.closes != "" {
		columns, selected = append(columns, closedOnColumn), append(selected, q.daySQL(q.knownSQL(l.closes)))
	}
	table, err := q.SelectPage(ctx, columns, q.SQL("SELECT $columns FROM $source WHERE $range AND $filters AND $page",
		report.Parts{"columns": strings.Join(selected, ", "), "source": l.source, "page": q.pageDays(l.source, "time")}), "time, length(id), id")
	if err != nil {
		return nil, err
	}
	return q.WithTotal(ctx, table, q.SQL("SELECT 1 FROM $source WHERE $range AND $filters", report.Parts{"source": l.source}))
}

// pageDays is the condition that keeps the days as far as the requested page, if the rows are sorted by their time.
// Finding those days reads one narrow column, where sorting whole rows would read everything.
func (q *query) pageDays(source, timeColumn string) string {
	direction, byTime := map[string]string{"": "ASC", timeColumn: "ASC", "-" + timeColumn: "DESC"}[q.Text("sort")]
	if !byTime {
		return "1"
	}
	return q.SQL(fmt.Sprintf("day IN (SELECT day FROM $source WHERE $range AND $filters ORDER BY day %s LIMIT %d)",
		direction, q.Int("offset")+q.Int("limit")+1), report.Parts{"source": source})
}
