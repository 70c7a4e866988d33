package web

import (
	"context"
	"net/url"
	"slices"
)

// Part makes one part of a report's page. It may return nil.
type Part func(context.Context, *Result) (*Block, error)

// View adds to the page that every report has. All but Report are optional.
type View struct {
	Report string
	// Defaults apply on the page wherever its URL does not name the parameter.
	Defaults url.Values
	// PageParams are state of the page that the report itself does not take. Read them with Result.Get.
	PageParams []string
	// Prepare changes the parameters on their way from the page to the report.
	Prepare func(r *Result, values url.Values)
	// Labels gives English names to choices, under keys like "mode=on".
	Labels map[string]string
	// Hidden names the parameters that get no generated control. A * at the end matches any suffix.
	Hidden []string
	// Unlisted keeps the report out of the menu, and offers no way to save it.
	Unlisted bool
	// Omitted names columns that the plain table and the names of series leave out.
	Omitted []string
	// Uncompared names columns whose rows get no change from the period before. A * stands for all.
	Uncompared []string
	// Null is the English name of a null in a key column.
	Null string
	// RanksOnly says that the view sorts and shows the leading rows, so that a result cut short still serves it.
	RanksOnly bool
	// Empty says in English why a range may have no rows.
	Empty string
	// ZerosAreEmpty treats a result with nothing but zeros as one without rows.
	ZerosAreEmpty bool
	// FitsShortData opens the page on the days with data, if they are fewer than the default range has.
	FitsShortData bool
	// Paged says that the parts below do not read Result.Table's rows, so one page of them will do.
	Paged bool

	// Controls stands under the shared bar. It also runs when the report failed, and Result.Table is nil.
	Controls Part
	// Intro replaces the result while the parameters are incomplete, and returns nil once they are not.
	Intro Part

	// The rest run only on a result that has rows, and see all of them in Result.Table.
	Figures func(context.Context, *Result) ([]Figure, error)
	Chart   Part
	// Table replaces the plain table.
	Table Part
	// More follows the table, and brings its own cards.
	More Part
	// Notes gives translated sentences to show above the result.
	Notes func(*Result) []string
	// Panels are further ways to show the report in a panel, by the value of show.
	Panels map[string]Part
}

var views = map[string]View{}

// RegisterView gives a report its view. Call it from init.
func RegisterView(view View) { views[view.Report] = view }

func (v View) needsAllRows() bool {
	return !v.Paged && (v.Figures != nil || v.Chart != nil || v.Table != nil || v.More != nil)
}

func (v View) compares(column string) bool {
	return !slices.Contains(v.Uncompared, column) && !slices.Contains(v.Uncompared, "*")
}
