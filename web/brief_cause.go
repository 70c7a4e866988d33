package web

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"path"
	"slices"

	"footfall/report"
	"footfall/report/reports"
)

// mostCauses bounds the figures of one digest that are explained, of which the largest move is then chosen.
const mostCauses = 10

// Cause is a figure's move, with what leads among its causes.
type Cause struct {
	Figure Figure
	// Size is the move as a share of the earlier value. Notable says that chance seldom makes one of that size.
	Size    float64
	Notable bool
	// Finding heads the Sentence, and Share says how much of the move it explains.
	Finding, Sentence, Share string
	Panel                    *BriefPanel
}

func (c *Cause) beats(other *Cause) bool {
	return other == nil || c.Notable && !other.Notable || c.Notable == other.Notable && c.Size > other.Size
}

// findCause follows each panel's own link that asks why. The digest does without an answer that fails.
func (b *Brief) findCause(ctx context.Context) {
	var questions []string
	var panels []*BriefPanel
	for _, panel := range b.Panels {
		if !b.isCoveredBy(panel.result) || panel.result.Sides != nil || panel.result.Earlier == nil ||
			len(panels) == mostCauses {
			continue
		}
		if question := panel.result.WhyURL(); question != "" && !slices.Contains(questions, question) {
			questions, panels = append(questions, question), append(panels, panel)
		}
	}
	causes := make([]*Cause, len(panels))
	failures := inTurns(ctx, len(panels), func(ctx context.Context, i int) (err error) {
		causes[i], err = b.explain(ctx, questions[i])
		return err
	})
	for i, cause := range causes {
		if err := failures[i]; err != nil && !errors.Is(err, report.ErrPersonal) {
			slog.Warn("a digest's figure was not explained", "project", b.Project.Name, "error", err)
		} else if cause != nil && cause.beats(b.Cause) {
			b.Cause, cause.Panel = cause, panels[i]
		}
	}
}

func (b *Brief) explain(ctx context.Context, question string) (*Cause, error) {
	address, err := url.Parse(question)
	if err != nil {
		return nil, err
	}
	page, err := b.ownPage().NewReportPage(ctx, reports.Find(path.Base(address.Path)), address.Query())
	if err != nil {
		return nil, err
	}
	if err := page.answer(ctx, true, RowsPerPanel); err != nil || !page.HasRows() {
		return nil, err
	}
	return page.View.Cause(ctx, page.Leading())
}
