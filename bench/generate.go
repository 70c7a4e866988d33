package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"footfall/bench/traffic"
	"footfall/calendar"
)

// size says how much to generate.
type size struct{ events, users, days, joining int }

// joined is how many users have come by the end of a day. A fifth keep coming after the joining days.
func (s size) joined(day int) int {
	return max(1, (4*s.users*min(day+1, s.joining)/s.joining+s.users*(day+1)/s.days)/5)
}

var lastDay, _ = calendar.ParseDay("2026-10-30")

var (
	systems  = []string{"android", "android", "android", "ios", "ios", "windows", "macos"}
	channels = strings.Fields("organic organic organic store store search social referral email partner")
)

const (
	cities      = 300
	pages       = 2000
	dayMillis   = 24 * 3600 * 1000
	sessionMean = 8
)

// Indexes into traffic.CommonEvents.
const (
	pageView = iota
	viewItem
	addToCart
	checkout
	pay
	search
	click
)

// following gives, for each event, the ten equally likely next ones.
var following = [][10]uint8{
	pageView:  {pageView, pageView, pageView, pageView, viewItem, viewItem, viewItem, search, click, click},
	viewItem:  {pageView, pageView, pageView, pageView, pageView, viewItem, addToCart, addToCart, addToCart, click},
	addToCart: {pageView, pageView, pageView, pageView, viewItem, checkout, checkout, checkout, checkout, click},
	checkout:  {pageView, pageView, pageView, pageView, click, pay, pay, pay, pay, pay},
	pay:       {pageView, pageView, pageView, pageView, pageView, pageView, pageView, click, click, click},
	search:    {pageView, pageView, pageView, pageView, pageView, pageView, viewItem, viewItem, search, click},
	click:     {pageView, pageView, pageView, pageView, pageView, pageView, pageView, viewItem, click, click},
}

type generatedEvent struct {
	at            int64
	session       uint64
	user          uint32
	page, city    uint16
	name, version uint8
}

// generator makes a seeded history, a day at a time and in time order.
type generator struct {
	size
	last         calendar.Day
	random       *rand.Rand
	city, page   *rand.Zipf
	homes        []uint16
	sessionCount []uint8
	pending      []generatedEvent
	appendLines  func(generatedEvent, []byte) []byte
}

func newGenerator(s size, seed uint64) *generator {
	random := rand.New(rand.NewPCG(seed, 1))
	return &generator{
		size: s, last: lastDay, random: random, sessionCount: make([]uint8, s.users), appendLines: generatedEvent.appendJSON,
		city: rand.NewZipf(random, 1.2, 2, cities-1), page: rand.NewZipf(random, 1.4, 2, pages-1),
	}
}

// writeDay writes day number day, from 0. Sessions that run past midnight end in the next day's lines.
func (g *generator) writeDay(w io.Writer, day int) error {
	midnight := int64(g.last-calendar.Day(g.days-1-day)) * dayMillis
	wanted := g.events*(day+1)/g.days - g.events*day/g.days
	for len(g.homes) < g.joined(day) {
		g.homes = append(g.homes, uint16(g.city.Uint64()))
		g.addSession(len(g.homes)-1, day, midnight)
	}
	for len(g.pending) < wanted {
		age := g.random.Float64() * g.random.Float64() // recent users come back more
		g.addSession(int(float64(len(g.homes)-1)*(1-age)), day, midnight)
	}
	slices.SortFunc(g.pending, func(a, b generatedEvent) int { return cmp.Compare(a.at, b.at) })
	out := bufio.NewWriterSize(w, 1<<20)
	written := 0
	for ; written < len(g.pending) && g.pending[written].at < midnight+dayMillis; written++ {
		_, _ = out.Write(g.appendLines(g.pending[written], out.AvailableBuffer())) // Flush reports errors
	}
	g.pending = slices.Delete(g.pending, 0, written)
	return out.Flush()
}

func (g *generator) addSession(user, day int, midnight int64) {
	g.sessionCount[user]++
	e := generatedEvent{
		user: uint32(user), session: g.random.Uint64(), city: g.homes[user], name: pageView,
		version: uint8(max(0, day-int(traffic.Mix(uint64(user))>>60)) * 6 / g.days),
		// Each of a user's sessions keeps to its own milliseconds: the rivals have no rule for equal times.
		at: midnight + g.random.Int64N(dayMillis/64)*64 + int64(g.sessionCount[user]%64),
	}
	if g.random.IntN(10) == 0 {
		e.city = uint16(g.city.Uint64())
	}
	for more := true; more; more = g.random.IntN(sessionMean) != 0 {
		if e.name == pageView {
			e.page = uint16(g.page.Uint64())
		}
		g.pending = append(g.pending, e)
		e.at += 64 * (1 + g.random.Int64N(900))
		e.name = following[e.name][g.random.IntN(10)]
	}
}

func userID(user uint32) string { return "u-" + strconv.FormatUint(traffic.Mix(uint64(user)), 16) }

func (e generatedEvent) appendJSON(line []byte) []byte {
	line = strconv.AppendInt(append(line, `{"ts":`...), e.at, 10)
	line = append(append(line, `,"user_id":"`...), userID(e.user)...)
	line = append(append(line, `","event":"`...), traffic.CommonEvents[e.name]...)
	return append(e.appendFields(append(line, '"')), "}\n"...)
}

// appendFields adds the session, the page and the dimensions to a JSON object.
func (e generatedEvent) appendFields(line []byte) []byte {
	traits := traffic.Mix(uint64(e.user)) >> 20
	line = strconv.AppendUint(append(line, `,"session_id":"s-`...), e.session, 16)
	line = strconv.AppendInt(append(line, `","page":"/catalog/page-`...), int64(e.page), 10)
	line = append(append(line, `","os":"`...), systems[traits%uint64(len(systems))]...)
	line = strconv.AppendInt(append(line, `","city":"city-`...), int64(e.city), 10)
	line = append(append(line, `","channel":"`...), channels[traits/7%uint64(len(channels))]...)
	line = strconv.AppendInt(append(line, `","version":"4.`...), int64(e.version), 10)
	return append(line, `.0"`...)
}

// writeFile fills a new file.
func writeFile(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Sync(), file.Close())
}

// writeDays writes the days from one number up to another into a file.
func (g *generator) writeDays(path string, from, until int) error {
	return writeFile(path, func(w io.Writer) error {
		for day := from; day < until; day++ {
			if err := g.writeDay(w, day); err != nil {
				return fmt.Errorf("generating %s: %w", path, err)
			}
		}
		return nil
	})
}
