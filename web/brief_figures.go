package web

import (
	"slices"
	"strings"

	"footfall/web/i18n"
)

// FigureGroup has the figures of one segment, or without a Name of everyone.
type FigureGroup struct {
	Name    string
	Figures []Figure
}

// Rows breaks the figures into lines that fit a mail.
func (g FigureGroup) Rows() [][]Figure { return slices.Collect(slices.Chunk(g.Figures, 3)) }

func (p *BriefPanel) addFigures(segment string, figures []Figure) {
	figures = slices.DeleteFunc(slices.Clone(figures), func(f Figure) bool { return f.Value == i18n.NoValue })
	if days := p.commonDays(figures); days != "" {
		for i := range figures {
			figures[i].Detail = ""
		}
		p.narrowCaption(days)
	}
	if len(figures) > 0 {
		p.Figures = append(p.Figures, FigureGroup{segment, figures})
	}
}

// commonDays is the detail that all figures repeat, if that is no earlier value but the days that they cover.
func (p *BriefPanel) commonDays(figures []Figure) string {
	if len(figures) < 2 || slices.ContainsFunc(figures, func(f Figure) bool { return f.Detail != figures[0].Detail }) {
		return ""
	}
	if earlier, _, _ := strings.Cut(p.result.T("from %s"), "%"); strings.HasPrefix(figures[0].Detail, earlier) {
		return ""
	}
	return figures[0].Detail
}

// narrowCaption names the one period that the figures cover, and the one in its place among the earlier days.
func (p *BriefPanel) narrowCaption(days string) {
	r, meta := p.result, p.result.Table.Meta
	p.Caption = strings.Replace(p.Caption, r.Days(meta.From, meta.To), days, 1)
	if r.Earlier == nil || r.Table.Previous == nil {
		return
	}
	before := r.SpanOf(r.Table.Previous)
	for n, period := range r.SpanOf(r.Table).Periods() {
		from, to := before.Shift(before.From, n), min(before.Shift(before.From, n+1)-1, r.Earlier.LastDay())
		if strings.HasPrefix(days, r.Period(meta, period)) && from <= to {
			p.Caption = strings.Replace(p.Caption, r.DaysCovered(*r.Earlier), r.Days(from, to), 1)
		}
	}
}
