package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/report"
	"footfall/store"
)

// Views has the view of each report, by the report's name. A report without one gets the plain page.
type Views map[string]View

// Part makes one part of a report's page. It may return nil.
type Part func(context.Context, *Result) (*Block, error)

// View adds to the page that every report has. Everything in it is optional.
type View struct {
	// Under is the path of the tab that stands for the report, which then has none and cannot be saved.
	Under string
	// HasData hides the tab in a project whose shop has nothing for the report.
	HasData func(store.Shop) bool

	// Defaults apply on the page wherever its URL does not name the parameter.
	Defaults url.Values
	// PageParams are state of the page that the report itself does not take. Read them with State.Get.
	PageParams []string
	// Prepare changes the parameters on their way from the page to the report.
	Prepare func(s *State, values url.Values)
	// Describe changes a table's columns for the page, such as their labels.
	Describe func(*State, *report.Table)
	// Labels gives English names to choices, under keys like "mode=on".
	Labels map[string]string
	// Hidden names the parameters that get no generated control. A * at the end matches any suffix.
	Hidden []string
	// FitsShortData opens the page on the days with data, if they are fewer than the default range has.
	FitsShortData bool
	// KeepsDates suggests saving a range that has an end as it is, since the report is about those very days.
	KeepsDates bool

	// Omitted names columns that the plain table and the names of series leave out.
	Omitted []string
	// KeepsBlankColumns makes the plain table show a column of text even if no row has a value in it.
	KeepsBlankColumns bool
	// Uncompared names columns whose rows get no change from the period before. A * stands for all.
	Uncompared []string
	// OnceComplete names columns that the plain table leaves blank until their period is complete.
	OnceComplete []string
	// RowFilter is the parameter that a click on a row's value adds to, if that is not filter.
	RowFilter string
	// Null is the English name of a null in a key column.
	Null string
	// EventColumns names further columns that hold the names of events.
	EventColumns func(*State) []string
	// PersonColumns gives the timeline's parameter, user or buyer, for further columns that hold people's ids.
	PersonColumns map[string]string
	// RanksOnly says that the view sorts and shows the leading rows, so that a result cut short still serves it.
	RanksOnly bool
	// Empty says in English why a range may have no rows.
	Empty string
	// ZerosAreEmpty treats a result with nothing but zeros as one without rows.
	ZerosAreEmpty bool
	// Paged says that the parts below do not read Result.Table's rows, so one page of them will do.
	Paged bool
	// ChartsWholeRange says that the chart shows no single day, and so is of no use beside an alert.
	ChartsWholeRange bool

	// Bar stands in the shared bar, and Controls under it. Both also run when the report failed, without a table.
	Bar, Controls Part
	// Intro replaces the result while the parameters are incomplete, and returns nil once they are not.
	Intro Part
	// NoRows replaces a result without rows, where the view can say more than Empty does.
	NoRows Part

	// These run only on a result that has rows, and see all of them in Result.Table.
	Figures func(context.Context, *Result) ([]Figure, error)
	Chart   Part
	// Table replaces the plain table.
	Table Part
	// Where segments stand side by side, every part runs once for each. SidesChart and SidesTable replace Chart and
	// Table by one for all of Result.Sides, unless they return nil.
	SidesChart, SidesTable Part
	// More follows the table, and brings its own cards.
	More Part
	// Notes gives translated sentences to show above the result.
	Notes func(*Result) []string
	// Panels are further ways to show the report in a panel, by the value of show.
	Panels map[string]Part
	// Caption adds to what a dashboard says above the report's panel.
	Caption func(*Result) []string
	// WhyURL asks why the report's figure changed.
	WhyURL func(*Result) string
	// Cause sums up the report that a WhyURL leads to, for a digest. It may return nil.
	Cause func(context.Context, *Result) (*Cause, error)
	// FewestBriefDays widens a digest's period for a report that says nothing of a single day.
	FewestBriefDays calendar.Day
	// BriefTotals are the parameters under which the chart ranks a breakdown's groups, which a digest then adds.
	BriefTotals url.Values
	// BriefFigures replaces Figures in a digest, where they stand without the report's controls.
	BriefFigures func(context.Context, *Result) ([]Figure, error)

	// StepNames names the steps that the parameter step and the steps' filters stand for.
	StepNames func(*State) []string
	// EveryoneURL includes the segment that is left out, where the parameter everyone would not. It may return "".
	EveryoneURL func(*State) string
	// DescribeKey changes the words for one key of a count of people. An empty fact is left out.
	DescribeKey func(count PeopleCount, key Key, fact *Option)
	// CountedDays gives the days that a count of people covers, where they may not be the range's.
	CountedDays func(PeopleCount) report.Meta
}

// ChoiceLabel is the English name of one choice of a parameter.
func (v View) ChoiceLabel(param, choice string) string {
	if label := cmp.Or(v.Labels[param+"="+choice], usualLabels[param+"="+choice]); label != "" || choice == "" {
		return label
	}
	return strings.ToUpper(choice[:1]) + strings.ReplaceAll(choice[1:], "_", " ")
}

var usualLabels = map[string]string{"interval=none": "Total"}

func (v View) needsAllRows() bool {
	return !v.Paged && (v.Figures != nil || v.Chart != nil || v.Table != nil || v.More != nil)
}

func (v View) compares(column string) bool {
	return !slices.Contains(v.Uncompared, column) && !slices.Contains(v.Uncompared, "*")
}
