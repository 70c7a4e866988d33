package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// simulation plays out the shop's users one by one, and keeps what happened up to now.
type simulation struct {
	random, aside *rand.Rand
	now           time.Time
	firstDay      time.Time
	events        []event
	known         []string
	shop          tables
}

type user struct {
	id, account string
	channel     channel
	device      device
	place       place
	// loyalty scales the chance of coming back.
	loyalty float64
	// updateLag is how many days after a release the user has it.
	updateLag int
	coupon    *heldCoupon
	variant   string
}

const (
	newUsersPerDay = 110
	// The app had been out for this long when the logs begin.
	earlierDays = 130
)

func simulate(now time.Time) *simulation {
	year, month, day := now.Date()
	s := &simulation{
		random: rand.New(rand.NewPCG(2025, 90)), aside: rand.New(rand.NewPCG(2025, 91)), now: now,
		firstDay: time.Date(year, month, day-Days+1, 0, 0, 0, 0, now.Location()), shop: catalogue(),
	}
	for range earlierDays * newUsersPerDay * 3 / 4 {
		u := s.newUser(draw(s.random, channels))
		s.known = append(s.known, u.id)
		s.live(u, -1-s.random.IntN(earlierDays))
	}
	for day := range Days {
		growth := 1 + 0.5*float64(day)/Days
		for range int(newUsersPerDay * growth * s.rhythm(day) * (0.93 + 0.14*s.random.Float64())) {
			s.live(s.newUser(draw(s.random, channels)), day)
		}
		if since := day - campaignStart; since >= 0 && since < campaignDays {
			for range int(2 * newUsersPerDay * math.Pow(0.75, float64(since))) {
				s.live(s.newUser(campaignChannel), day)
			}
		}
	}
	s.describeActivity()
	return s
}

func (s *simulation) newUser(from channel) *user {
	return &user{
		id: fmt.Sprintf("u-%010x", s.random.Uint64()>>24), channel: from,
		device: draw(s.random, devices), place: draw(s.random, places),
		loyalty: from.quality * s.random.ExpFloat64(), updateLag: int(2.5 * s.random.ExpFloat64()),
	}
}

// live plays a user's visits from their first day on. Coming back fades as a power of their age.
func (s *simulation) live(u *user, firstDay int) {
	for day := max(firstDay, 0); day < Days; day++ {
		age := day - firstDay
		if age > 0 && !s.chance(min(0.85, 0.36*u.loyalty*s.rhythm(day)*math.Pow(float64(age), -0.58))) {
			continue
		}
		hour := draw(s.random, hours)
		s.visit(u, day, hour, age == 0)
		if later := draw(s.random, hours); later > hour+1 && s.chance(0.35) {
			s.visit(u, day, later, false)
		}
	}
	s.releaseCoupon(u)
}

func (s *simulation) rhythm(day int) float64 {
	return weekdays[s.firstDay.AddDate(0, 0, day).Weekday()]
}

func (s *simulation) chance(probability float64) bool { return s.random.Float64() < probability }

func (u *user) versionOn(day int) (version string) {
	for _, release := range releases {
		if release.day <= day && (u.device.platform == "web" || release.day+u.updateLag <= day) {
			version = release.version
		}
	}
	return version
}
