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
		if tally.Size++; random.Float64() < c.rate {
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

// steady leaves everyone on the version that they had.
func steady(c *crowd) {
	c.now = false
	usual(c)
}

func TestAVersionIsNamedOnlyForALossThatOthersDoNotMakeUp(t *testing.T) {
	// Each case has the users before and now of the versions 4.8, 4.9 and 4.10, on iOS and then on Android.
	for name, test := range map[string]struct {
		users []float64
		want  string
	}{
		"the oldest loses":               {[]float64{1000, 400, 1000, 1000, 1000, 1000}, "4.8 -600"},
		"the middle one loses":           {[]float64{1000, 1000, 1000, 400, 1000, 1000}, "4.9 -600"},
		"the newest loses":               {[]float64{1000, 1000, 1000, 1000, 1000, 400}, "4.10 -600"},
		"a loss beside an upgrade":       {[]float64{1000, 400, 1000, 1600, 1000, 400}, "4.10 -600"},
		"a loss on one system":           {[]float64{900, 900, 900, 300, 900, 900, 900, 900, 900, 900, 900, 900}, "ios 4.9 -600"},
		"a system with one version":      {[]float64{0, 0, 900, 300, 0, 0, 900, 900, 0, 0, 900, 900}, "ios -600"},
		"a system mostly on one version": {[]float64{0, 0, 743, 6, 17, 23, 300, 300, 300, 300, 300, 300}, "ios -731"},
		"an upgrade":                     {[]float64{1000, 1000, 1000, 400, 1000, 1600}, ""},
		"a rollback":                     {[]float64{1000, 1000, 1000, 1600, 1000, 400}, ""},
		"a gain":                         {[]float64{1000, 1000, 1000, 1000, 1000, 1600}, ""},
		"an upgrade in a decline":        {[]float64{1000, 800, 9000, 6000, 20000, 17200}, ""},
		"a small version dies out":       {[]float64{200, 20, 0, 0, 30000, 29900}, ""},
		"it dies out in a decline":       {[]float64{200, 20, 0, 0, 30000, 28700}, ""},
		"most of a loss is made up":      {[]float64{1000, 1000, 1000, 100, 0, 600}, ""},
		"everyone loses as one does":     {[]float64{1000, 400, 1000, 400, 1000, 400}, ""},
	} {
		q := cause.Question{IsVersion: []bool{false, true}}
		for i := range len(test.users) / 2 {
			cell := cause.Cell{Values: []string{[]string{"ios", "android"}[i/3], fmt.Sprint("4.", 8+i%3)}}
			if cell.Before.Size, cell.Now.Size = test.users[2*i], test.users[2*i+1]; cell.Before.Size+cell.Now.Size > 0 {
				q.Cells = append(q.Cells, cell)
			}
		}
		var found []string
		for _, finding := range cause.Explain(q) {
			for _, term := range finding.Terms {
				found = append(found, term.Value)
			}
			found = append(found, fmt.Sprint(finding.Effect))
		}
		assert.Equal(t, test.want, strings.Join(found, " "), name)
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
		{"everyone shrinks during an upgrade", "", false, func(c *crowd) { c.users *= 0.7 }},
		{"a system loses users during an upgrade", "count ios", false, func(c *crowd) { when(c.os == "ios", &c.users, 0.4) }},
		{"the newest version loses users", "count 2", false, func(c *crowd) { steady(c); when(c.version == "2", &c.users, 0.5) }},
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
