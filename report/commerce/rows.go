package commerce

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/rows"
)

// listing is a kind of fact that the rows report shows. Every field is both a column and a filter.
type listing struct {
	name   string
	source *plan.Source
	needs  string
	fields query.Fields
	// closes is SQL for the time at which a fact closes, for those that accumulate.
	closes string
}

func field(name, label string, kind query.Type, sql string) query.Field {
	return query.Field{Name: name, Label: label, Type: kind, Source: sql}
}

// Listings gives the kinds of fact that the rows report offers.
func Listings() (all []rows.Listing) {
	amount, units := field("amount", "Amount", query.Money, knownAmount), field("units", "Units", query.Number, "units")
	payment := query.Fields{
		orderField, buyerField, provinceField, textField("payment_type", "Payment method"),
		field("status", "Status", query.Text, "payment_status"),
		amount, currencyField, field("created", "Created", query.Time, "created_at"),
	}
	action := query.Fields{buyerField, skuIDField, skuField, brandField}
	ofKind := func(s *plan.Source, kind string) *plan.Source { return s.Where("kind = '" + kind + "'") }
	for _, l := range []listing{
		{"order_lines", lines, "order_detail", slices.Concat(query.Fields{orderField, buyerField, provinceField,
			statusField},
			productFields, query.Fields{
				units, amount, field("original_amount", "Before discounts", query.Money, "original_amount"),
				field("activity_discount", "Activity discount", query.Money, "activity_discount"),
				field("coupon_discount", "Coupon discount", query.Money, "coupon_discount"), currencyField,
			}), ""},
		{"payments", ofKind(plan.Payments, "payment"), "payment_info", payment, "if(closed, time, NULL)"},
		{"refunds", ofKind(plan.Payments, "refund"), "refund_payment",
			slices.Concat(payment, query.Fields{skuIDField, skuField}), "if(closed, time, NULL)"},
		{"coupon_uses", plan.Coupons, "coupon_use", query.Fields{
			couponField, couponIDField, buyerField, orderField, statusField,
			field("ordered", "Ordered at", query.Time, "ordered_at"),
			field("used", "Used at", query.Time, "used_at"), field("expires", "Expires", query.Time, "expires_at"),
		}, "coalesce(used_at, if(expires_at <= now(), expires_at, NULL))"},
		{"carts", ofKind(plan.Actions, "cart"), "cart_info", slices.Concat(action, query.Fields{
			units, field("price", "Price", query.Money, "amount"), field("source_type", "Source", query.Text, "code"),
			field("ordered", "Ordered at", query.Time, "ended_at"),
		}), ""},
		{"favourites", ofKind(plan.Actions, "favourite"), "favor_info",
			slices.Concat(action, query.Fields{field("cancelled", "Cancelled", query.Time, "ended_at")}), ""},
		{"reviews", ofKind(plan.Actions, "review"), "comment_info", slices.Concat(action, query.Fields{
			orderField, field("appraise", "Grade code", query.Text, "code"),
			field("grade", "Grade", query.Text,
				"transform(code, ['1201', '1202', '1203', '1204'], ['good', 'middling', 'bad', 'automatic'], code)"),
		}), ""},
		{"refund_requests", ofKind(plan.Actions, "refund_request"), "order_refund_info", slices.Concat(action,
			query.Fields{
				orderField, field("reason", "Reason", query.Text, "code"), units,
				field("amount", "Amount", query.Money, "amount"),
			}), ""},
	} {
		l.fields = slices.Concat(query.Fields{field("time", "Time", query.Time, "time"), textField("id", "Id")},
			l.fields)
		filterable := l.fields.Keep(func(f query.Field) bool { return f.Type != query.Time })
		// Only orders, with their lines and payments, have a currency and properties.
		set := plan.FieldSet{Listed: filterable, Source: l.source, Segments: true, Properties: l.source.Priced}
		all = append(all, rows.Listing{Name: l.name, Fields: set, Run: runner(l.run).answer})
	}
	return all
}

func (l listing) run(ctx context.Context, q *shopQuery) (*report.Table, error) {
	q.has(l.needs)
	q.orphansOf = []string{l.needs}
	var columns []report.Column
	var selected []string
	for _, f := range l.fields {
		if f != currencyField || q.hasCurrencies() {
			column := report.ColumnOf(f)
			column.Key = f.Name == "id"
			columns, selected = append(columns, column), append(selected, f.Source)
		}
	}
	if l.closes != "" {
		columns, selected = append(columns, closedOnColumn), append(selected, q.daySQL(q.knownSQL(l.closes)))
	}
	parts := plan.Parts{"columns": strings.Join(selected, ", "), "source": q.Plan.Rows(l.source),
		"page": q.pageDays(l.source, "time")}
	return rows.Page(ctx, q.Query, columns,
		q.Plan.SQL("SELECT $columns FROM $source WHERE $range AND $filters AND $page",
			parts),
		"time, length(id), id", q.Plan.SQL("SELECT 1 FROM $source WHERE $range AND $filters", parts))
}

// pageDays is the condition that keeps the days as far as the requested page, if the rows are sorted by their time.
// Finding those days reads one narrow column, where sorting whole rows would read everything.
func (q *shopQuery) pageDays(source *plan.Source, timeColumn string) string {
	direction := q.Direction(timeColumn)
	if direction == "" {
		return "1"
	}
	return q.Plan.SQL(fmt.Sprintf("day IN (SELECT day FROM $source WHERE $range AND $filters ORDER BY day %s LIMIT %d)",
		direction, q.PageEnd()), plan.Parts{"source": q.Plan.Rows(source)})
}
