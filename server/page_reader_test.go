package server_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// element is a part of a page. Its methods take a nil node for one that was not found.
type element struct{ *html.Node }

func parsePage(t *testing.T, page string) element {
	root, err := html.Parse(strings.NewReader(page))
	require.NoError(t, err)
	return element{root}
}

func (e element) attr(name string) string {
	if e.Node != nil {
		if i := slices.IndexFunc(e.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
			return e.Attr[i].Val
		}
	}
	return ""
}

// all finds the descendants with a tag, a .class or an #id.
func (e element) all(selector string) (found []element) {
	if e.Node == nil {
		return nil
	}
	for node := range e.Descendants() {
		if child := (element{node}); node.Type == html.ElementNode && (node.Data == selector ||
			"#"+child.attr("id") == selector ||
			selector[0] == '.' && slices.Contains(strings.Fields(child.attr("class")), selector[1:])) {
			found = append(found, child)
		}
	}
	return found
}

func (e element) one(selector string) element { return append(e.all(selector), element{})[0] }

// text is the first text inside, so a cell's number without its change.
func (e element) text() string {
	if e.Node != nil {
		for node := range e.Descendants() {
			if text := strings.TrimSpace(node.Data); node.Type == html.TextNode && text != "" {
				return text
			}
		}
	}
	return ""
}

// figure finds a headline figure by its label.
func (e element) figure(label string) element {
	for _, term := range e.one(".figures").all("dt") {
		if term.text() == label {
			return element{term.Parent}
		}
	}
	return element{}
}

// previous is the value for the previous period that a figure's or a cell's change is worked out from.
func (e element) previous() string {
	return strings.TrimPrefix(e.one(".change").attr("title"), "Previous period: ")
}

// shownNumber reads a count, an amount or a percentage.
func shownNumber(text string) (number float64, ok bool) {
	digits, isRate := strings.CutSuffix(strings.ReplaceAll(text, ",", ""), "%")
	number, err := strconv.ParseFloat(digits, 64)
	if isRate {
		number /= 100
	}
	return number, err == nil
}

type drawnChart struct {
	Options struct {
		Series []struct {
			Name  string
			Data  []struct{ Value *float64 }
			Links []struct{ Value float64 }
		}
	}
	Titles []string
	Paired []int
	Links  map[string]string
}

func (e element) chart(t *testing.T) drawnChart { return append(e.charts(t), drawnChart{})[0] }

func (e element) charts(t *testing.T) (charts []drawnChart) {
	for _, drawn := range e.all(".chart") {
		var chart drawnChart
		require.NoError(t, json.Unmarshal([]byte(drawn.attr("data-chart")), &chart))
		charts = append(charts, chart)
	}
	return charts
}

// lines gives each series' points by its name, with the running end joined on, and the paired ones apart.
func (c drawnChart) lines() (solid, dotted map[string]map[int]float64) {
	solid, dotted = map[string]map[int]float64{}, map[string]map[int]float64{}
	for n, series := range c.Options.Series {
		into := solid
		if slices.Contains(c.Paired, n) {
			into = dotted
		}
		if into[series.Name] == nil {
			into[series.Name] = map[int]float64{}
		}
		for i, point := range series.Data {
			if point.Value != nil {
				into[series.Name][i] = *point.Value
			}
		}
	}
	return solid, dotted
}
