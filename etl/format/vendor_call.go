package format

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"footfall/etl/enrich"
	"footfall/etl/jsontree"
	"footfall/etl/value"
)

var (
	errUnnamed  = errors.New("the event has no name")
	errNobody   = errors.New("the event names no user")
	errPropText = errors.New("a property is not UTF-8 text")
)

// call is an item of a vendor on its way to becoming an event.
type call struct {
	*Event
	parser *Parser
	// live is empty for the item of a file.
	live Live
	// problem is the first thing that was found wrong.
	problem error
	// parsed counts the parser's embedded trees that are in use.
	parsed int
}

func (p *Parser) startCall(live *Live) *call {
	p.startRow()
	if p.call = (call{Event: p.row.event, parser: p}); live != nil {
		p.call.live = *live
	}
	return &p.call
}

// next begins a further event of the item, at the same time. The one before must have been ended.
func (c *call) next() {
	at := c.Time
	c.parser.startRow()
	c.Event = c.parser.row.event
	c.Time = at
}

// setTime leaves the time open if the text is empty.
func (c *call) setTime(text string) {
	var err error
	if text == "" {
		return
	}
	if c.Time, err = c.parser.Times.Parse(text); err != nil {
		c.problem = cmp.Or[error](c.problem, Fault{value.ErrTime, fmt.Sprintf("%.40q", text)})
	}
}

// open returns an object or a list as it is, and reads one that a table or a warehouse has written as text.
func (c *call) open(member jsontree.Tree) jsontree.Tree {
	text := member.Text()
	if !member.Is(jsontree.Scalar) || !hasPrefix(text, "{", "[") {
		return member
	}
	if c.parsed++; c.parsed > len(c.parser.embedded) {
		c.parser.embedded = append(c.parser.embedded, &jsontree.Parser{MaxDepth: MaxSDKDepth})
	}
	tree, err := c.parser.embedded[c.parsed-1].ParseAny(text)
	if err != nil {
		c.problem = cmp.Or(c.problem, fault(err, member[0].Key, text))
	}
	return tree
}

// read takes the values of objects for what a vocabulary says, and passes over anything but an object.
// The fields that they name replace what the event had.
func (c *call) read(words *vocabulary, objects ...jsontree.Tree) {
	p := c.parser
	for _, object := range objects {
		text := object.Text()
		if !strings.HasPrefix(text, "{") {
			continue
		}
		if !utf8.ValidString(text) {
			c.problem = errPropText
		}
		if p.sdkKeys[words] == nil {
			p.sdkKeys[words] = &keyCache{bind: words.bind}
		}
		c.problem = cmp.Or(c.problem, p.row.flatten(&p.sdkJSON, text, p.sdkKeys[words]))
	}
	c.problem = cmp.Or(c.problem, p.fillFields())
	p.row.filled = 0
}

// fill gives a field a value, unless it has one.
func fill(field *string, text string) { *field = cmp.Or(*field, text) }

// identify ends a call that is no event: it links Anonymous to User, and sets traits.
func (c *call) identify() error {
	c.Name, c.OnlyIdentifies = "", true
	return c.end()
}

// track ends an event, and works out its page, channel, browser and platform.
func (c *call) track() error {
	if c.Name == "" {
		return cmp.Or(c.problem, errUnnamed)
	}
	c.readAddress()
	if err := c.readDevice(); err != nil {
		return err
	}
	return c.end()
}

func (c *call) end() error {
	if c.problem == nil && c.User == "" && c.Anonymous == "" {
		return errNobody
	}
	return c.problem
}

func isMobile(os string) bool {
	return strings.EqualFold(os, "android") || strings.EqualFold(os, "ios") || strings.EqualFold(os, "ipados")
}

// readDevice uses the request's own address and user agent only if it came from the user's device.
// A server that reports for its users would otherwise put them all in its data centre.
func (c *call) readDevice() error {
	// HTTP libraries and apps have the words of bots in their agents too, but are no browsers and show no web page.
	browsing := c.URL != "" || strings.HasPrefix(c.UserAgent, "Mozilla/")
	fromBrowser, mobile := strings.HasPrefix(c.live.Agent, "Mozilla/"), isMobile(c.OS)
	if fromBrowser || mobile && c.DeviceModel != "" {
		fill(&c.IP, c.live.IP)
	}
	if fromBrowser {
		fill(&c.UserAgent, c.live.Agent)
	}
	if c.UserAgent != "" {
		agent := enrich.AgentOf(c.UserAgent)
		if agent.Bot && browsing && !c.parser.Options.KeepBots {
			return Bots
		}
		if !mobile || browsing || fromBrowser { // an app's name is no browser
			agent.Describe(&c.Event.Event)
		}
	}
	if c.URL != "" || c.Browser != "" && !mobile {
		fill(&c.Platform, "web")
	} else if mobile {
		fill(&c.Platform, strings.ToLower(c.OS))
	}
	return nil
}

// urlNamesScreen takes the URL of an app's event for the name of its screen, which is what apps put there.
func (c *call) urlNamesScreen() {
	if c.URL != "" && !hasPrefix(c.URL, "http://", "https://") && (isMobile(c.OS) && c.Browser == "" || c.Page != "") {
		c.Page, c.URL = cmp.Or(c.Page, c.URL), ""
	}
}
