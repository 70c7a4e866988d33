package query

import "math"

// Format says how a figure is shown.
type Format string

// The formats. The empty one leaves the choice to what the figure is made of.
const (
	AsNumber  Format = "number"
	AsPercent Format = "percent"
	AsMoney   Format = "money"
	AsTime    Format = "time"
)

// FormatNames lists the formats.
var FormatNames = []string{string(AsNumber), string(AsPercent), string(AsMoney), string(AsTime)}

// Figure is a metric or a formula with what a reader needs to know of it.
type Figure struct {
	*Formula
	// Name and Description are a user's own words, and may be empty.
	Name, Description string
	Format            Format
}

// UsualFormat follows from the formats of a formula's metrics, as a unit does: money over users is money, and users
// over users a share.
func (f *Formula) UsualFormat(ofMetric func(*Metric) Format) Format {
	if f.Metric != nil {
		return ofMetric(f.Metric)
	} else if f.Operator == "" {
		return AsNumber
	}
	left, right := f.Left.UsualFormat(ofMetric), f.Right.UsualFormat(ofMetric)
	switch {
	case f.Operator == "/" && left == right && f.isShare():
		return AsPercent
	case f.Operator == "/" && right != AsNumber:
		return AsNumber
	case f.Operator == "*" && (left == AsPercent || right == AsPercent): // it is being scaled by hand
		return AsNumber
	case left == AsNumber && f.Operator != "/":
		return right
	}
	return left
}

// isShare is true of a division whose sides count or add up the same thing.
func (f *Formula) isShare() bool {
	metrics := MetricsOf(f)
	for _, metric := range metrics {
		if !metric.Measure.Additive() || metric.Measure != metrics[0].Measure || metric.Field.Name != metrics[0].Field.Name {
			return false
		}
	}
	return MetricsOf(f.Left) != nil && MetricsOf(f.Right) != nil && !f.Left.scales() && !f.Right.scales()
}

func (f *Formula) scales() bool {
	return f.Operator == "*" || f.Operator == "/" || f.Operator != "" && (f.Left.scales() || f.Right.scales())
}

// WithoutEvents is a formula's value where none of its metrics has an event. It is NaN if there is none.
func (f *Formula) WithoutEvents() float64 {
	switch {
	case f.Metric != nil && !f.Metric.Measure.Additive() && !f.Metric.Measure.Counts():
		return math.NaN()
	case f.Operator == "":
		return f.Number
	}
	left, right := f.Left.WithoutEvents(), f.Right.WithoutEvents()
	if f.Operator == "/" && right == 0 {
		return math.NaN()
	}
	return map[string]float64{"+": left + right, "-": left - right, "*": left * right, "/": left / right}[f.Operator]
}
