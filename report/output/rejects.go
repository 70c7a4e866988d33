package output

import "footfall/report"

// RejectColumns are those of a list of rejected lines, in a command's output and in a download.
var RejectColumns = []report.Column{
	{Name: "file", Type: report.Text}, {Name: "line", Type: report.Integer}, {Name: "reason", Type: report.Text},
	{Name: "detail", Type: report.Text}, {Name: "text", Type: report.Text},
}
