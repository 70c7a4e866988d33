package cause_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/report/why/cause"
)

// crowd is one cell's users in one period, which a story may change.
type crowd struct {
	os, version, channel, city string
	now                        bool
	users, rate                float64
}

// usual has platforms and channels with rates of their own, a release that most users have taken,
// and an old version that always does badly. None of that explains anything.
func usual(c *crowd) {
	c.users = 300 * map[string]float64{"ios": 1, "android": 1, "web": 0.3}[c.os] *
		map[string]float64{"organic": 1, "mail": 0.4, "ads": 0.3}[c.channel] *
		map[string]float64{"Oslo": 1, "Lima": 0.6, "Pune": 0.4, "Nuuk": 0.01}[c.city] *
		map[bool]map[string]float64{false: {"1": 0.1, "2": 0.9}, true: {"1": 0.1, "2": 0.3, "3": 0.6}}[c.now][c.version]
	c.rate = map[string]float64{"ios": 0.4, "android": 0.25, "web": 0.3}[c.os]
	if c.channel == "ads" || c.channel == "video" {
		c.rate *= 0.3
	}
	if c.version == "1" {
		c.rate *= 0.5
	}
}

func (c crowd) draw(random *rand.Rand, story func(*crowd)) (tally cause.Tally) {
	usual(&c)
	if c.now {
		story(&c)
	}
	for clock := random.ExpFloat64(); clock < c.users; clock += random.ExpFloat64() {
		if tally.Users++; random.Float64() < c.rate {
			tally.Hits++
		}
	}
	return tally
}

func explain(seed uint64, isRate bool, story func(*crowd)) string {
	random, q := rand.New(rand.NewPCG(seed, 7)), cause.Question{IsRate: isRate, IsVersion: []bool{false, true, false, false}}
	for i := range 3 * 3 * 4 * 4 {
		c := crowd{
			os: []string{"ios", "android", "web"}[i%3], version: fmt.Sprint(1 + i/3%3),
			channel: []string{"organic", "mail", "ads", "video"}[i/9%4], city: []string{"Oslo", "Lima", "Pune", "Nuuk"}[i/36],
		}
		cell := cause.Cell{Values: []string{c.os, c.version, c.channel, c.city}}
		cell.Before, c.now = c.draw(random, story), true
		cell.Now = c.draw(random, story)
		q.Cells = append(q.Cells, cell)
	}
	var found []string
	for _, finding := range cause.Explain(q) {
		words := string(finding.Kind)
		for _, term := range finding.Terms {
			words += " " + term.Value
		}
		found = append(found, words)
	}
	return strings.Join(found, "; ")
}

func when(applies bool, number *float64, factor float64) {
	if applies {
		*number *= factor
	}
}

func campaign(c *crowd) {
	if c.channel == "video" {
		like := *c
		like.channel = "organic"
		usual(&like)
		c.users = like.users / 2
	}
}

func TestPlantedCausesAreFoundAndNoOthers(t *testing.T) {
	broken := func(c *crowd) { when(c.os == "android" && c.version == "3", &c.rate, 0.1) }
	for _, test := range []struct {
		name, want string
		isRate     bool
		story      func(*crowd)
	}{
		{"an upgrade leaves a rate alone", "", true, func(*crowd) {}},
		{"an upgrade leaves a count alone", "", false, func(*crowd) {}},
		{"everyone grows", "", false, func(c *crowd) { c.users *= 1.5 }},
		{"every rate halves", "", true, func(c *crowd) { c.rate /= 2 }},
		{"a release breaks on one system", "release android 3", true, broken},
		{"a release breaks everywhere", "release 3", true, func(c *crowd) { when(c.version == "3", &c.rate, 0.3) }},
		{"a system breaks on every version", "rate ios", true, func(c *crowd) { when(c.os == "ios", &c.rate, 0.3) }},
		{"a poor channel grows", "mix ads", true, func(c *crowd) { when(c.channel == "ads", &c.users, 4) }},
		{"a poor channel is new", "mix video", true, campaign},
		{"a campaign brings users", "count video", false, campaign},
		{"one system loses users in one city", "count ios Lima", false, func(c *crowd) { when(c.os == "ios" && c.city == "Lima", &c.users, 0.2) }},
		{"one city outgrows the rest", "count Pune", false, func(c *crowd) { c.users *= 1.3; when(c.city == "Pune", &c.users, 2) }},
		{"two causes pull apart", "count video; count mail", false, func(c *crowd) { campaign(c); when(c.channel == "mail", &c.users, 0.4) }},
	} {
		// The search is statistical, so one draw in twenty may tell another story.
		answers := map[string]int{}
		for seed := range uint64(40) {
			answers[explain(seed, test.isRate, test.story)]++
		}
		assert.GreaterOrEqual(t, answers[test.want], 38, "%s: %v", test.name, answers)
	}
}
