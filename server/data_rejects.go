package server

import (
	"errors"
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

var errNoReader = errors.New("nobody reads the download any more")

// downloadRejects passes the lines on as they come, a few at a time.
func downloadRejects(c *Call) error {
	return sendFile(c, output.Formats["csv"], "rejected-lines", func(yield func(*report.Table, error) bool) {
		table := &report.Table{Columns: output.RejectColumns}
		err := etl.EachReject(c.Ctx(), c.Project, rejectFilter(c), 0, math.MaxInt, func(line etl.Reject) error {
			if table.Rows = append(table.Rows, line.Cells()); len(table.Rows) < listedAtOnce {
				return nil
			}
			if !yield(table, nil) {
				return errNoReader
			}
			table.Rows = nil
			return nil
		})
		if !errors.Is(err, errNoReader) {
			yield(table, err)
		}
	})
}
