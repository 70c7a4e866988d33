// Package enrich fills an event's empty dimensions from its user agent and its address.
package enrich

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ua-parser/uap-go/uaparser"

	"footfall/store/schema"
)

const (
	maxAgentLength  = 512
	maxCachedAgents = 100_000
)

// Agent is what a user agent says about its sender.
type Agent struct {
	Bot bool

	text      string
	once      sync.Once
	browser   string
	os        string
	osVersion string
}

var agents = struct {
	sync.RWMutex
	known map[string]*Agent
}{known: map[string]*Agent{}}

// AgentOf looks up a User-Agent header. It keeps no reference to the text.
func AgentOf(text string) *Agent {
	text = text[:min(len(text), maxAgentLength)]
	agents.RLock()
	agent := agents.known[text]
	agents.RUnlock()
	if agent != nil {
		return agent
	}
	general := generalise(text)
	bot := isBot(general)
	agents.Lock()
	defer agents.Unlock()
	if len(agents.known) >= maxCachedAgents {
		clear(agents.known)
	}
	if agent = agents.known[general]; agent == nil {
		agent = &Agent{Bot: bot, text: general}
		agents.known[general] = agent
	}
	agents.known[strings.Clone(text)] = agent
	return agent
}

var rules = sync.OnceValue(func() *uaparser.Parser {
	parser, err := uaparser.New()
	if err != nil {
		panic(err) // the rules are compiled in
	}
	return parser
})

// Describe sets the event's browser and OS where it has none.
func (a *Agent) Describe(e *schema.Event) {
	a.once.Do(func() {
		if browser := rules().ParseUserAgent(a.text); browser.Family != "Other" {
			a.browser = browser.Family
		}
		if os := rules().ParseOs(a.text); os.Family != "Other" {
			a.os, a.osVersion = strings.ToLower(os.Family), strings.TrimSuffix(os.Major+"."+os.Minor, ".")
		}
	})
	e.Browser = cmp.Or(e.Browser, a.browser)
	if e.OS == "" {
		e.OS, e.OSVersion = a.os, cmp.Or(e.OSVersion, a.osVersion)
	}
}

var androidModel = regexp.MustCompile(`(Android [\d.]+); [^()]*?(; wv)?\)`)

// generalise drops what tells agents apart without changing their browser or OS: the versions of products
// and the phone's model. The rules take milliseconds an agent, and real logs have tens of thousands.
func generalise(text string) string {
	if at := strings.Index(text, "Linux; "); at >= 0 && !strings.Contains(text, "compatible") {
		text = androidModel.ReplaceAllString(text, "$1; K$2)")
	}
	var general strings.Builder
	for text != "" {
		before, after, found := strings.Cut(text, "/")
		general.WriteString(before)
		if text = after; !found {
			break
		}
		general.WriteByte('/')
		rest := strings.TrimLeft(text, "0123456789.")
		if version := text[:len(text)-len(rest)]; version != "" && !slices.ContainsFunc(telling, func(name string) bool { return strings.HasSuffix(before, name) }) {
			general.WriteString("1" + strings.Repeat(".0", min(strings.Count(version, "."), 3)))
			text = rest
		}
	}
	return general.String()
}

// telling lists the products whose version says something about the browser or the OS.
var telling = []string{"Mozilla", "Darwin", "CFNetwork", "Trident", "Opera", "OS", "Android", "Windows"}

var botWords = []string{
	"bot", "crawl", "spider", "slurp", "scrap", "fetch", "feed", "rss", "http://", "https://", "@", "archiver", "headless",
	"lighthouse", "monitor", "uptime", "pingdom", "healthcheck", "kube-probe", "scanner", "preview", "externalhit", "mediapartners",
	"curl/", "wget", "python", "libwww", "go-http-client", "httpclient", "java/", "phantomjs", "zgrab", "masscan", "googleother",
}

func isBot(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(botWords, func(word string) bool { return strings.Contains(text, word) })
}
