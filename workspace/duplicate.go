package workspace

import "slices"

// Duplicate adds a copy of a dashboard, which is not shared by link. With ownReports the copy has saved reports of
// its own, so that changing them leaves the original alone.
func (w *Workspace) Duplicate(original *Dashboard, name string, ownReports bool) (*Dashboard, error) {
	copied, err := w.AddDashboard(name)
	if err != nil {
		return nil, err
	}
	copied.Query = original.Query
	for _, panel := range original.Panels {
		if ownReports || panel.Card != nil {
			panel, err = w.copyPanel(panel)
		}
		if err != nil {
			return nil, err
		}
		copied.Panels = append(copied.Panels, new(*panel))
	}
	return copied, nil
}

// DuplicatePanel puts a copy of a panel behind it. The copy of its saved report is called what rename returns.
func (w *Workspace) DuplicatePanel(d *Dashboard, panel *Panel, rename func(Named) string) (*Panel, error) {
	copied, err := w.copyPanel(panel)
	if err != nil {
		return nil, err
	}
	if saved, err := Find(w.Reports, copied.Saved); err == nil {
		if err := saved.Rename(rename(saved.Named)); err != nil {
			return nil, err
		}
	}
	return copied, d.insert(slices.Index(d.Panels, panel)+1, copied)
}

// copyPanel also copies the panel's card or saved report.
func (w *Workspace) copyPanel(panel *Panel) (*Panel, error) {
	copied := *panel
	if panel.Card != nil {
		copied.Card = &Card{ID: NewID(), Title: panel.Card.Title, Text: panel.Card.Text}
		return &copied, nil
	}
	original, err := Find(w.Reports, panel.Saved)
	if err != nil {
		return nil, err
	}
	saved, err := w.Save(original.Name, original.Report, original.Query)
	if err != nil {
		return nil, err
	}
	saved.Preset, copied.Saved = original.Preset, saved.ID
	return &copied, nil
}
