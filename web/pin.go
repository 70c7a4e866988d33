package web

import "footfall/workspace"

// PinTarget names a dashboard where one can pin to it, and warns if strangers would see the panel.
func (p *Page) PinTarget(dashboard *workspace.Dashboard) string {
	if dashboard.Shared && p.CanEdit {
		return p.T("%s (shared by link)", p.NameOf(dashboard.Named))
	}
	return p.NameOf(dashboard.Named)
}
