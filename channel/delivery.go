package channel

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"footfall/account"
	"footfall/store"
	"footfall/workspace"
)

// retryPauses follow each failed attempt but the last.
var retryPauses = []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour}

// Recipient is a channel, one mailbox of a channel, or a member's own mailbox.
type Recipient struct {
	Channel string  `json:"channel,omitempty"`
	Mailbox Mailbox `json:"mailbox,omitzero"`
}

// Delivery is the way of one message to one recipient.
type Delivery struct {
	Recipient
	// Name is what the channel was called at the time.
	Name     string `json:"name,omitempty"`
	Attempts int    `json:"attempts,omitempty"`
	// Due is the time of the next attempt, and zero if there will be none.
	Due     time.Time `json:"due,omitzero"`
	Outcome Outcome   `json:"outcome"`
}

// Pending reports whether there will be another attempt.
func (d *Delivery) Pending() bool { return !d.Due.IsZero() }

// Cancel ends the attempts.
func (d *Delivery) Cancel() {
	if d.Pending() {
		d.Due, d.Outcome.Result = time.Time{}, cmp.Or(d.Outcome.Result, Cancelled)
	}
}

// Deliveries are those of one message.
type Deliveries []*Delivery

// Pending reports whether any will have another attempt.
func (all Deliveries) Pending() bool { return slices.ContainsFunc(all, (*Delivery).Pending) }

// Update puts a delivery in the place of the one to its recipient.
func (all Deliveries) Update(d *Delivery) {
	for _, stored := range all {
		if stored.Recipient == d.Recipient {
			*stored = *d
		}
	}
}

// Address starts a message's deliveries to some channels and members. No mailbox gets it twice.
func Address(channels Channels, members []*account.Account, now time.Time) (all Deliveries) {
	mailed := map[string]bool{}
	add := func(to Recipient, name string) {
		if email := to.Mailbox.Email; email == "" || !mailed[email] {
			all, mailed[email] = append(all, &Delivery{Recipient: to, Name: name, Due: now}), true
		}
	}
	for _, member := range members {
		add(Recipient{Mailbox: Mailbox{member.Email, member.ID}}, "")
	}
	for _, c := range channels {
		if c.Kind != Mail {
			add(Recipient{Channel: c.ID}, c.Name)
		}
		for _, mailbox := range c.Mailboxes {
			add(Recipient{c.ID, mailbox}, c.Name)
		}
	}
	return all
}

// Round makes the attempts that are due at one moment.
type Round struct {
	project    *store.Project
	now, began time.Time
	// stalled recipients have had a failure that may pass, so that one that is down costs one time-out a round.
	stalled map[Recipient]bool
}

// mailServer stands among the stalled for every mailbox.
var mailServer = Recipient{}

// NewRound begins a round.
func NewRound(p *store.Project, now time.Time) *Round {
	return &Round{project: p, now: now, began: time.Now(), stalled: map[Recipient]bool{}}
}

func (r *Round) clock() time.Time { return r.now.Add(time.Since(r.began)) }

// isDue takes a time that lies further ahead than any pause for one from before the clock was set back.
func (r *Round) isDue(d *Delivery) bool {
	wait := d.Due.Sub(r.now)
	return d.Pending() && (wait <= 0 || wait > slices.Max(retryPauses)+time.Hour) &&
		!r.stalled[d.Recipient] && (d.Mailbox.Email == "" || !r.stalled[mailServer])
}

// Attempt tries a delivery if it is due and the service has room. It saves the attempt before it sends, so that
// crashes cannot make attempts endless. Once it sends, a shutdown lets it finish, and so repeats nothing.
func (r *Round) Attempt(
	ctx context.Context, d *Delivery, compose func() (Message, error), save func(context.Context, *Delivery) error,
) error {
	if !r.isDue(d) {
		return nil
	}
	c, obstacle, err := r.resolve(ctx, d.Recipient)
	if err != nil {
		return err
	} else if obstacle != "" {
		d.Due, d.Outcome = time.Time{}, Outcome{Result: obstacle}
		return save(ctx, d)
	}
	message, unmade := compose()
	if unmade == nil && !r.awaitTurn(ctx, c) || ctx.Err() != nil {
		r.stalled[d.Recipient] = true
		return ctx.Err()
	}
	ctx = context.WithoutCancel(ctx)
	if d.Due = (time.Time{}); d.Attempts < len(retryPauses) {
		d.Due = r.now.Add(retryPauses[d.Attempts])
	}
	d.Attempts, d.Outcome = d.Attempts+1, Outcome{Result: NotMade}
	if unmade != nil {
		return errors.Join(unmade, save(ctx, d))
	}
	if d.Outcome = (Outcome{}); !d.Pending() {
		d.Outcome.Result = Unconfirmed // what a crash during the last attempt leaves
	}
	if err := save(ctx, d); err != nil {
		return err
	}
	r.conclude(d, r.send(ctx, c, d.Mailbox, message))
	return save(ctx, d)
}

// resolve reads the recipient as it is now, since a channel or somebody's access may have gone after the last attempt.
func (r *Round) resolve(ctx context.Context, to Recipient) (c *Channel, obstacle Result, err error) {
	if c = (&Channel{Kind: Mail}); to.Channel != "" {
		all, err := Read(ctx, r.project)
		if err != nil {
			return nil, "", err
		}
		c, err = workspace.Find(all, to.Channel)
		if err != nil || c.Kind == Mail != (to.Mailbox.Email != "") ||
			c.Kind == Mail && !slices.Contains(c.Emails(), to.Mailbox.Email) {
			return nil, NoChannel, nil
		}
	}
	if c.Kind == Mail && !r.project.Store.Config.Mail.IsSet() {
		return nil, NoMail, nil
	}
	if to.Mailbox.Account == "" {
		return c, "", nil
	}
	members, err := Members(ctx, r.project)
	if !slices.ContainsFunc(members, func(a *account.Account) bool { return a.ID == to.Mailbox.Account }) {
		obstacle = NoAccess
	}
	return c, obstacle, err
}

func (r *Round) awaitTurn(ctx context.Context, c *Channel) bool {
	if c.Kind == Mail {
		return true
	}
	wait, free := pace.reserve(c.Address, services[c.Kind], r.clock())
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return free
}

func (r *Round) send(ctx context.Context, c *Channel, to Mailbox, message Message) Outcome {
	if c.Kind == Mail {
		return SendMail(ctx, r.project.Store.Config.Mail, to.Email, message.letter())
	}
	outcome := services[c.Kind].post(ctx, c.Address, call{message, c.Secret, r.clock()})
	if outcome.Wait > 0 {
		pace.hold(c.Address, r.now.Add(outcome.Wait))
	}
	return outcome
}

func (r *Round) conclude(d *Delivery, outcome Outcome) {
	if d.Outcome = outcome; !outcome.mayPass() {
		d.Due = time.Time{}
		return
	}
	if wanted := r.now.Add(outcome.Wait); d.Pending() && wanted.After(d.Due) {
		d.Due = wanted
	}
	if r.stalled[d.Recipient] = true; d.Mailbox.Email != "" && outcome.isDown() {
		r.stalled[mailServer] = true
	}
}

// Test sends a message to a channel at once, without retries.
func Test(ctx context.Context, p *store.Project, c *Channel, message Message, now time.Time) (Deliveries, error) {
	round, all := NewRound(p, now), Address(Channels{c}, nil, now)
	compose, keep := func() (Message, error) { return message, nil }, func(context.Context, *Delivery) error { return nil }
	for _, d := range all {
		if err := round.Attempt(ctx, d, compose, keep); err != nil {
			return nil, err
		}
		if d.Due = (time.Time{}); d.Outcome.Result == "" && c.Kind == Mail {
			d.Outcome.Result = Unreachable
		}
		d.Outcome.Result = cmp.Or(d.Outcome.Result, Busy)
	}
	return all, nil
}
