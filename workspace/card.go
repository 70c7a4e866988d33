package workspace

import (
	"strings"
	"unicode/utf8"
)

const maxCardText = 5000

// Card is a panel of text. With a title alone it heads the panels below it.
type Card struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	// Text is Markdown.
	Text string `json:"text,omitempty"`
}

// AddCard puts a text card at the end of the dashboard.
func (d *Dashboard) AddCard(title, text string) (*Panel, error) {
	panel := &Panel{Card: &Card{ID: NewID()}, Width: Full}
	if err := panel.Card.Write(title, text); err != nil {
		return nil, err
	}
	return panel, d.insert(len(d.Panels), panel)
}

// Write replaces what the card says.
func (c *Card) Write(title, text string) (err error) {
	title, text = strings.TrimSpace(title), strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch {
	case title == "" && text == "":
		return Problem("Write a title or some text.")
	case utf8.RuneCountInString(text) > maxCardText:
		return Problem("A text card holds at most 5,000 characters.")
	case title != "":
		title, err = CleanText(title)
	}
	c.Title, c.Text = title, text
	return err
}
