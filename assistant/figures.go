package assistant

import (
	"context"
	"net/url"

	"footfall/report"
	"footfall/web"
)

// headlines are the figures above a report's page. Many cannot be worked out from the rows, such as the users of
// the whole range, and they cover the rows that were cut.
func headlines(ctx context.Context, c call, r *report.Report, params url.Values) ([]string, error) {
	page, err := c.NewReportPage(ctx, r, web.Changed(params, "show", "figures"))
	if err != nil || page.View.Figures == nil {
		return nil, err
	}
	if err := page.RunPanel(ctx); err != nil {
		return nil, err
	}
	return inWords(page.Figures), nil
}

func inWords(figures []web.Figure) (all []string) {
	for _, figure := range figures {
		words := figure.Label + ": " + figure.Value
		if change := figure.Change; change != nil {
			words += ", " + change.Direction + " " + change.Text
		}
		if figure.Detail != "" {
			words += " (" + figure.Detail + ")"
		}
		all = append(all, words)
	}
	return all
}
