package shop

import (
	"fmt"
	"strings"

	"footfall/store/schema"
)

// milestones lists the stages of an order, each with those that can follow it.
var milestones = []struct{ stage, followers string }{
	{"placed", ""},
	{"paid", "'cancelled', 'finished', 'refund_requested', 'refunded'"},
	{"cancelled", "'refund_requested', 'refunded'"},
	{"finished", "'refund_requested', 'refunded'"},
	{"refund_requested", "'refunded'"},
	{"refunded", ""},
}

// loggedMilestones is SQL for the earliest time at which the status log, as s, shows each stage.
func loggedMilestones() string {
	var columns []string
	for _, m := range milestones {
		columns = append(columns, fmt.Sprintf("minIf(s.operate_time, stage = '%s') AS %[1]s", m.stage))
	}
	return nameStage(strings.Join(columns, ", "), "s")
}

// ownMilestones is the same for the readings, as v, of an order's own row. A replaced reading was either wrong or
// true at its time. It is taken as true only if the order has since gone on from it, to a later stage at a later time.
func ownMilestones() string {
	var columns []string
	for _, m := range milestones {
		reached := fmt.Sprintf("minIf(v.operate_time, stage = '%s' AND NOT replaced)", m.stage)
		if m.followers != "" {
			passed := fmt.Sprintf("argMaxIf(v.operate_time, (load, version), stage = '%s' AND replaced)", m.stage)
			reached = fmt.Sprintf(`ifNull(%s,
				if(%s < minIf(v.operate_time, stage IN (%s) AND NOT replaced), %[2]s, NULL))`, reached, passed,
				m.followers)
		}
		columns = append(columns, reached+" AS "+m.stage)
	}
	return nameStage(strings.Join(columns, ", "), "v")
}

// nameStage defines the name stage at its first use, so that the long list of words is written once.
func nameStage(sql, rows string) string {
	return strings.Replace(sql, "stage", "("+schema.OrderStages.SQL(rows+".order_status", "''")+" AS stage)", 1)
}
