package web

import (
	"encoding/json"
	"html/template"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// WithoutLinks takes every way into the app out of a rendered panel. Working on the result covers
// each view, however it makes its links.
func WithoutLinks(panel template.HTML) (string, error) {
	root := &html.Node{Type: html.ElementNode, DataAtom: atom.Div, Data: "div"}
	nodes, err := html.ParseFragment(strings.NewReader(string(panel)), root)
	if err != nil {
		return "", err
	}
	for _, node := range nodes {
		root.AppendChild(node)
	}
	for _, node := range slices.Collect(root.Descendants()) {
		if isControl(node) || isInnerPanel(node) || hasClass(node, "card-head") && isInnerPanel(nextElement(node)) {
			node.Parent.RemoveChild(node)
		} else if err := unlink(node); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	for node := range root.ChildNodes() {
		if err := html.Render(&text, node); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}

func isControl(node *html.Node) bool {
	return node.DataAtom == atom.Form || node.DataAtom == atom.Button || hasClass(node, "button", "control", "dropdown")
}

// isInnerPanel is true of a part that would fetch its content from the app.
func isInnerPanel(node *html.Node) bool { return node != nil && hasClass(node, "panel-body") }

func hasClass(node *html.Node, classes ...string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return a.Key == "class" && slices.ContainsFunc(strings.Fields(a.Val),
			func(class string) bool { return slices.Contains(classes, class) })
	})
}

func nextElement(node *html.Node) *html.Node {
	for node = node.NextSibling; node != nil && node.Type != html.ElementNode; {
		node = node.NextSibling
	}
	return node
}

func unlink(node *html.Node) error {
	if node.DataAtom == atom.A {
		node.DataAtom, node.Data = atom.Span, "span"
		node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key != "class" })
	}
	for i, attribute := range node.Attr {
		if attribute.Key != "data-chart" {
			continue
		}
		var chart map[string]any
		if err := json.Unmarshal([]byte(attribute.Val), &chart); err != nil {
			return err
		}
		delete(chart, "links")
		dropActions(chart)
		text, err := json.Marshal(chart)
		node.Attr[i].Val = string(text)
		return err
	}
	return nil
}

// dropActions removes the menus of a Sankey's nodes.
func dropActions(options any) {
	switch options := options.(type) {
	case map[string]any:
		delete(options, "actions")
		for _, inner := range options {
			dropActions(inner)
		}
	case []any:
		for _, inner := range options {
			dropActions(inner)
		}
	}
}
