package report

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// RowSource is one kind of detail that the rows report lists.
type RowSource struct {
	// Name is the value of the parameter of.
	Name   string
	Fields FieldSet
	// Run lists the rows in the query's range that pass its filters, usually through SelectPage.
	Run func(context.Context, *Query) (*Table, error)
}

var rowSources = map[string]RowSource{}

// rowsReport registers the report on first use, since any file's init may be the first to add a source.
var rowsReport = sync.OnceValue(func() *Report {
	Register(Report{
		Name: "rows", Title: "Raw data", Group: Behaviour, Position: 110,
		Summary: "The detail behind the reports, filtered and paged.",
		Params: slices.Concat([]Param{{Name: "of", Label: "Rows of", Kind: ChoiceParam, Default: "events", Help: "What to list."}},
			RangeParams, []Param{FilterBy}),
		Fields: func(values url.Values) FieldSet { return rowSources[cmp.Or(values.Get("of"), "events")].Fields },
		Run:    listRows,
	})
	return Find("rows")
})

// RegisterRows adds a choice to the rows report. Call it from init.
func RegisterRows(source RowSource) {
	rowSources[source.Name] = source
	of := &rowsReport().Params[0]
	of.Choices = append(of.Choices, source.Name)
}

func init() {
	RegisterRows(RowSource{Name: "events", Fields: EventFields, Run: eventRows})
	RegisterRows(RowSource{Name: "sessions", Fields: SessionFields, Run: sessionRows})
}

var (
	timeColumn = Column{Name: "time", Label: "Time", Type: Time}
	userColumn = Column{Name: "user", Label: "User", Type: Text, Key: true}
)

// withFields adds the event fields that keep accepts, and returns their SQL with a comma in front.
func withFields(columns []Column, keep func(Field) bool) ([]Column, string) {
	var sql strings.Builder
	for _, field := range listEventFields() {
		if keep(field) {
			columns = append(columns, Column{Name: field.Name, Label: field.Label, Type: field.Type})
			fmt.Fprintf(&sql, ", %s", field.SQL)
		}
	}
	return columns, sql.String()
}

// earliestOnly is the condition that keeps, of the rows of a source, those as far as the requested
// page. Finding them reads two narrow columns, where sorting whole rows would read everything.
func (q *Query) earliestOnly(source string) string {
	direction, byTime := map[string]string{"": "ASC", "time": "ASC", "-time": "DESC"}[q.Text("sort")]
	if !byTime {
		return "1"
	}
	return fmt.Sprintf("(day, user, time) IN (SELECT day, user, time FROM %s ORDER BY day %s, time %[2]s LIMIT %d WITH TIES)",
		source, direction, q.Int("offset")+q.Int("limit")+1)
}

func eventRows(ctx context.Context, q *Query) (*Table, error) {
	columns, fields := withFields([]Column{timeColumn, userColumn}, func(f Field) bool { return f.Name != "user" })
	columns = append(columns, Column{Name: "properties", Label: "Properties", Type: Text, Help: "The free properties, as a JSON object."})
	events := q.SQL("events WHERE $range AND $filters", nil)
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT time, user_id $fields, if(empty(props), '', toJSONString(props)), seq FROM $events AND $page
		SETTINGS output_format_json_escape_forward_slashes = 0`,
		Parts{"fields": fields, "events": events, "page": q.earliestOnly(events)}), "time, seq, user_id")
}

func sessionRows(ctx context.Context, q *Query) (*Table, error) {
	sessions, err := q.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	columns, fields := withFields([]Column{
		{Name: "time", Label: "Start", Type: Time},
		userColumn,
		{Name: "session", Label: "Session", Type: Text, Help: "The source's session id, if it gives one."},
		{Name: "duration_seconds", Label: "Duration", Type: Seconds},
		{Name: "events", Label: "Events", Type: Integer},
		{Name: "page_views", Label: "Page views", Type: Integer},
		{Name: "first_page", Label: "First page", Type: Text},
		{Name: "last_page", Label: "Last page", Type: Text},
	}, func(f Field) bool { return f.Dimension })
	// The ids' text is kept only in events.
	page := q.earliestOnly("(" + sessions.Rows("day, user, time") + ")")
	rows := sessions.Rows("day, user, time, seq, duration_ms, length(events) AS event_count, page_views, pages[1] AS first_page, pages[-1] AS last_page" + fields)
	return sessions.finish(q.SelectPage(ctx, columns, q.SQL(`
		SELECT time, user_id, session_id, duration_ms / 1000, event_count, page_views, first_page, last_page $fields, seq
		FROM (SELECT * FROM ($rows) WHERE $page) AS listed
		LEFT ANY JOIN (SELECT user, time, seq, user_id, session_id FROM events WHERE $range AND $page) AS ids USING (user, time, seq)`,
		Parts{"fields": fields, "rows": rows, "page": page}), "time, seq, user_id"))
}
