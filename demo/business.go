package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// The business product plans a team's work. One person starts a workspace's trial, and mostly a colleague pays.
// Three findings are planted in it:
//
//   - An experiment. For the last experimentDays, each new workspace gets a variant of the flag onboarding-checklist,
//     which its members meet as they sign up. The test variant lifts project_created from 30% of users to 50%.
//   - A driver. Of new users who send at least 3 invites in their first week, 60% come back in the three weeks
//     after it, against 20% of the others. Nothing else in that week is a cause, though payers like the webinar.
//   - Campaigns. A podcast and search ads bring most workspaces, while a reminder or a retargeting ad is mostly the
//     last touch before subscription_paid. First and last touch thus credit different campaigns.
const (
	workspacesPerDay = 22
	experimentFlag   = "onboarding-checklist"
	experimentDays   = 45
	manyInvites      = 3
	seesWebinar      = 0.15

	returnsWithInvites, returnsWithout = 0.6, 0.2
)

var webinarVisit = businessEvent{Event: "page_view", Page: "/webinar", Campaign: "planning-webinar"}

var createsProject = map[string]float64{"": 0.3, "control": 0.3, "test": 0.5}

// businessEvent is a line of the product's log.
type businessEvent struct {
	Time      time.Time         `json:"time"`
	User      string            `json:"user"`
	Event     string            `json:"event"`
	Workspace string            `json:"workspace"`
	Plan      string            `json:"plan"`
	Platform  string            `json:"platform"`
	Country   string            `json:"country"`
	Page      string            `json:"page,omitempty"`
	Campaign  string            `json:"campaign,omitempty"`
	Flag      string            `json:"$feature_flag,omitempty"`
	Variant   string            `json:"$feature_flag_response,omitempty"`
	Value     int               `json:"value,omitempty"`
	Seats     int               `json:"seats,omitempty"`
	Annual    *bool             `json:"annual,omitempty"`
	Estimate  float64           `json:"estimate_hours,omitempty"`
	Labels    []string          `json:"labels,omitempty"`
	Due       string            `json:"due,omitempty"`
	Traits    map[string]string `json:"traits,omitempty"`
}

// business plays out the product's workspaces one by one.
type business struct {
	// aside decides what changes nothing else.
	random, aside *rand.Rand
	events        []businessEvent
	// companies is a lookup table, with its header.
	companies [][]string
}

type team struct {
	*business
	id, country, variant string
	members              []member
}

type member struct {
	id      string
	joined  time.Time
	invites int
	returns bool
}

// simulateBusiness keeps what happened up to now, in order.
func simulateBusiness(now time.Time) *business {
	b := &business{
		random:    rand.New(rand.NewPCG(2025, 14)),
		aside:     rand.New(rand.NewPCG(2025, 15)),
		companies: [][]string{{"workspace", "industry", "employees", "has_contract"}},
	}
	for day := range Days {
		midnight := time.Date(now.Year(), now.Month(), now.Day()-Days+1+day, 0, 0, 0, 0, now.Location())
		for range workspacesPerDay - 3 + b.random.IntN(7) {
			b.playTeam(b.later(midnight, 7*time.Hour, 19*time.Hour), day >= Days-experimentDays)
		}
	}
	b.events = slices.DeleteFunc(b.events, func(e businessEvent) bool { return e.Time.After(now) })
	slices.SortStableFunc(b.events, func(a, b businessEvent) int { return a.Time.Compare(b.Time) })
	return b
}

const oneDay = 24 * time.Hour

// later is a random moment between two spans after another.
func (b *business) later(from time.Time, least, most time.Duration) time.Time {
	return from.Add(least + time.Duration(b.random.Int64N(int64(most-least)))).Truncate(time.Second)
}

func (b *business) chance(probability float64) bool { return b.random.Float64() < probability }

func (b *business) playTeam(start time.Time, inExperiment bool) {
	t := &team{business: b, id: fmt.Sprintf("ws-%04d", len(b.companies)), country: draw(b.random, places).country}
	if inExperiment {
		t.variant = []string{"control", "test"}[len(b.companies)%2]
	}
	trade, first := draw(b.random, industries), len(b.events)
	employees := 3 + int(b.random.ExpFloat64()*trade.employees)
	b.companies = append(b.companies,
		[]string{t.id, trade.name, strconv.Itoa(employees), strconv.FormatBool(employees > 200)})

	founder := t.join(start, "owner")
	t.log(founder, start.Add(-2*time.Minute),
		businessEvent{Event: "page_view", Page: "/", Campaign: draw(b.random, firstTouches)})
	t.log(founder, start.Add(time.Second), businessEvent{Event: "trial_started"})
	for range founder.invites {
		if b.chance(0.6) {
			t.join(b.later(start, oneDay, 4*oneDay), draw(b.random, roles))
		}
	}
	if b.chance(trade.pays) {
		t.subscribe(employees, first)
	}
}

func (t *team) log(m member, at time.Time, e businessEvent) {
	e.Time, e.User, e.Workspace, e.Plan, e.Platform, e.Country = at, m.id, t.id, "trial", "web", t.country
	t.events = append(t.events, e)
}

// join plays a member's first week, and the weeks after it for one who comes back.
func (t *team) join(at time.Time, role string) member {
	m := member{id: fmt.Sprintf("m-%08x", t.random.Uint32()), joined: at, invites: draw(t.random, inviteCounts)}
	if m.returns = t.chance(returnsWithout); m.invites >= manyInvites {
		m.returns = t.chance(returnsWithInvites)
	}
	t.members = append(t.members, m)

	t.log(m, at, businessEvent{Event: "sign_up", Traits: map[string]string{"role": role}})
	if t.variant != "" {
		t.log(m, at.Add(5*time.Second),
			businessEvent{Event: "$feature_flag_called", Flag: experimentFlag, Variant: t.variant})
	}
	if t.chance(createsProject[t.variant]) {
		t.log(m, t.later(at, time.Minute, 25*time.Minute), businessEvent{Event: "project_created"})
	}
	for range m.invites {
		t.log(m, t.later(at, time.Minute, 3*time.Hour), businessEvent{Event: "invite_sent"})
	}
	if t.aside.Float64() < seesWebinar {
		t.log(m, at.Add(2*oneDay), webinarVisit)
	}
	for day := range Days {
		firstWeek := day < 6 && t.chance(0.7/float64(1+day))
		if firstWeek || m.returns && day >= 8 && (day == 8 || t.chance(2/float64(day))) {
			t.work(m, t.later(at.AddDate(0, 0, day), time.Minute, 3*time.Hour))
		}
	}
	return m
}

// work is one session.
func (t *team) work(m member, at time.Time) {
	for range 1 + t.random.IntN(3) {
		e := businessEvent{Event: draw(t.random, chores)}
		if e.Event == "task_created" {
			e.Estimate, e.Labels = float64(1+t.random.IntN(16))/2, draw(t.random, labelSets)
			e.Due = at.AddDate(0, 0, 1+t.random.IntN(21)).Format(time.DateOnly)
		}
		at = t.later(at, 20*time.Second, 6*time.Minute)
		t.log(m, at, e)
	}
}

// subscribe lets the last to join of those who came back pay, and moves the team's later events to the plan.
func (t *team) subscribe(employees, firstEvent int) {
	stayed := slices.DeleteFunc(t.members, func(m member) bool { return !m.returns })
	if len(stayed) == 0 {
		return
	}
	payer, chosen, annual := stayed[len(stayed)-1], planFor(employees), t.chance(0.4)
	at := t.later(payer.joined.AddDate(0, 0, 8+t.random.IntN(3)), 0, 3*time.Hour)
	if t.chance(0.4) {
		t.log(payer, t.later(payer.joined, oneDay, 3*oneDay), webinarVisit)
	}
	if t.chance(0.8) {
		t.log(payer, at.Add(-5*time.Minute),
			businessEvent{Event: "page_view", Page: "/pricing", Campaign: draw(t.random, lastTouches)})
	}
	paid := businessEvent{Event: "subscription_paid", Seats: len(t.members) + t.random.IntN(4), Annual: &annual}
	if paid.Value = paid.Seats * chosen.seatPrice; annual {
		paid.Value *= 10
	}
	t.log(payer, at, paid)
	for i := firstEvent; i < len(t.events); i++ {
		if !t.events[i].Time.Before(at) {
			t.events[i].Plan = chosen.name
		}
	}
}
