package web

import (
	"html/template"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown has no parser for HTML, which therefore stays text.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewListParser(), 1), util.Prioritized(parser.NewListItemParser(), 2),
			util.Prioritized(parser.NewATXHeadingParser(), 3), util.Prioritized(parser.NewFencedCodeBlockParser(), 4),
			util.Prioritized(parser.NewBlockquoteParser(), 5),
			util.Prioritized(indentedParagraphs{parser.NewParagraphParser()}, 6)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewEmphasisParser(), 3)))),
	goldmark.WithExtensions(extension.Linkify),
	goldmark.WithRendererOptions(html.WithHardWraps()))

// indentedParagraphs keeps indented text, which would otherwise need the parser of code blocks.
type indentedParagraphs struct{ parser.BlockParser }

func (indentedParagraphs) CanAcceptIndentedLine() bool { return true }

// Markdown formats a user's text for a card. It loads no images, and a shared page gets no link into the app.
func (p *Page) Markdown(written string) (template.HTML, error) {
	source := []byte(written)
	document := markdown.Parser().Parse(text.NewReader(source))
	p.restrict(document, source)
	var formatted strings.Builder
	err := markdown.Renderer().Render(&formatted, source, document)
	return template.HTML(formatted.String()), err
}

func (p *Page) restrict(node ast.Node, source []byte) {
	for child := node.FirstChild(); child != nil; {
		next := child.NextSibling()
		p.restrict(child, source)
		child = next
	}
	switch node := node.(type) {
	case *ast.Heading:
		node.Level = 3 // below the card's title
	case *ast.Image:
		unwrap(node)
	case *ast.Link:
		if !p.mayLinkTo(string(node.Destination)) {
			unwrap(node)
		}
	case *ast.AutoLink:
		if node.AutoLinkType == ast.AutoLinkURL && !p.mayLinkTo(string(node.URL(source))) {
			node.Parent().ReplaceChild(node.Parent(), node, ast.NewString(node.Label(source)))
		}
	}
}

func (p *Page) mayLinkTo(address string) bool {
	if strings.HasPrefix(address, "/") || strings.HasPrefix(address, p.Address+"/") {
		return !p.IsShared
	}
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	return scheme == "http" || scheme == "https" || scheme == "mailto"
}

// unwrap puts a node's content in its place.
func unwrap(node ast.Node) {
	for node.HasChildren() {
		node.Parent().InsertBefore(node.Parent(), node, node.FirstChild())
	}
	node.Parent().RemoveChild(node.Parent(), node)
}
