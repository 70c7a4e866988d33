package server

import (
	"context"
	"math"
	"net/http"
	"strconv"

	"footfall/etl"
	"footfall/report"
	"footfall/report/output"
	"footfall/web"
)

func rejectFilter(c *Call) etl.RejectFilter {
	load, _ := strconv.ParseUint(c.Query("load"), 10, 64)
	return etl.RejectFilter{Load: load, Reason: c.Query("reason")}
}

func listRejects(c *Call) error {
	filter := rejectFilter(c)
	total, err := etl.CountRejects(c.Ctx(), c.Project, filter)
	if err != nil {
		return err
	}
	skip, _ := strconv.Atoi(c.Query("offset"))
	if skip < 0 || skip >= int(total) {
		skip = 0
	}
	var lines []etl.Reject
	err = etl.EachReject(c.Ctx(), c.Project, filter, skip, listedAtOnce, func(line etl.Reject) error {
		lines = append(lines, line)
		return nil
	})
	if err != nil {
		return err
	}
	data := web.NewRejectsPage(c.Page(), filter, lines, skip, listedAtOnce, int(total))
	return c.Show(http.StatusOK, "Rejected lines", "data-rejects", data)
}

func downloadRejects(c *Call) error {
	rows := func(ctx context.Context, emit func([]any) error) error {
		return etl.EachReject(ctx, c.Project, rejectFilter(c), 0, math.MaxInt,
			func(line etl.Reject) error { return emit(line.Cells()) })
	}
	tables := report.StreamRows(c.Ctx(), c.Project, output.RejectColumns, rows)
	return sendFile(c, output.Formats["csv"], "rejected-lines", tables)
}
