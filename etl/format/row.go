package format

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/etl/value"
	"footfall/store/schema"
)

// The fields without which a row is no event.
var (
	ErrNoUser  = errors.New("there is no user: name its column with --map user=COLUMN")
	ErrNoTime  = errors.New("there is no time: name its column with --map time=COLUMN")
	ErrNoEvent = errors.New("there is no event name: name its column with --map event=COLUMN, or give one with --set event=NAME")
)

// row gathers the named values of a table's row or a JSON object into one event.
type row struct {
	event    *Event
	filled   uint32 // a bit for each field
	slots    [32]slot
	conflict error
}

type slot struct {
	*binding
	text string
}

func (p *Parser) startRow() {
	p.row.event, p.row.filled, p.row.conflict = p.add(&nothingShared), 0, nil
	for i := range p.constants {
		if c := &p.constants[i]; c.field != property {
			p.row.put(&c.binding, c.text)
		}
	}
}

func (r *row) put(b *binding, text string) {
	if b.kept {
		r.event.prop(b.name, text)
	}
	switch {
	case b.field == trait && (text != "" || b.sdk):
		r.event.Traits = append(r.event.Traits, schema.Prop{Name: b.name, Value: text})
	case b.field == traitOnce:
		r.event.TraitsOnce = append(r.event.TraitsOnce, schema.Prop{Name: b.name, Value: text})
	case text == "" || b.field == ignored || b.sdk && b.field == valueField && !isNumber(text):
	case b.field == property:
		r.event.prop(b.name, text)
	case !r.has(b.field):
		r.filled |= 1 << b.field
		r.slots[b.field] = slot{b, text}
	default:
		r.contest(slot{b, text})
	}
}

// contest leaves a field to the higher rank, or else to the first that came.
func (r *row) contest(later slot) {
	winner, loser := r.slots[later.field], later
	if conflict(winner.binding, later.binding) {
		r.conflict = errConflict(winner.binding, later.binding)
	} else if later.rank > winner.rank {
		winner, loser = loser, winner
	}
	if r.slots[later.field] = winner; !loser.sdk {
		r.event.prop(loser.name, loser.text)
	}
}

func (r *row) has(f field) bool { return r.filled&(1<<f) != 0 }

func (p *Parser) finishRow() error {
	r, e := &p.row, p.row.event
	if e.Time = p.DefaultTime; !r.has(timeField) && e.Time.IsZero() {
		return ErrNoTime
	}
	if err := p.fillFields(); err != nil {
		return err
	}
	p.readCampaignOfPage(e)
	if e.UserAgent != "" {
		e.describe(e.UserAgent)
		e.prop(r.slots[agentField].name, e.UserAgent)
	}
	if e.Anonymous != "" && r.has(userField) && r.slots[userField].rank == lastResort {
		e.prop(r.slots[userField].name, e.User)
		e.User = ""
	}
	if r.has(eventField) && r.slots[eventField].codes && nameByCode(e) {
		return r.conflict
	}
	links := e.User != "" && e.Anonymous != "" && p.Name == "jsonl"
	switch {
	case e.User == "" && e.Anonymous == "":
		return ErrNoUser
	case e.Name == "$identify", e.Name == "" && e.Page == "" && (len(e.Traits) > 0 || links):
		e.OnlyIdentifies = true
	case e.Name == "" && e.Page == "":
		return ErrNoEvent
	case e.Name == "":
		e.Name = schema.PageView
	}
	return r.conflict
}

// fillFields gives the event's fields the values that have won them.
func (p *Parser) fillFields() error {
	for rest := p.row.filled; rest != 0; rest &= rest - 1 {
		s := &p.row.slots[bits.TrailingZeros32(rest)]
		if int(s.field) < len(schema.Fields) {
			*schema.Fields[s.field].Of(&p.row.event.Event) = s.text
		} else if err := p.setTyped(p.row.event, s); err != nil {
			return err
		}
	}
	return nil
}

func (p *Parser) setTyped(e *Event, s *slot) (err error) {
	switch s.field {
	case timeField:
		e.Time, err = p.time(s.name, p.withDate(s.text, e.Props))
	case valueField:
		err = p.setValue(e, s.name, s.text)
	case durationField:
		err = p.setDuration(e, s.name, s.text, 3)
	case isNewField:
		e.NotNew = s.text == "0" || s.text == "0.0" || strings.EqualFold(s.text, "false") || strings.EqualFold(s.text, "no")
	case anonymousField:
		e.Anonymous = s.text
	case agentField:
		e.UserAgent = s.text
	case urlField:
		e.URL = s.text
	}
	return err
}

// withDate completes a time of day from the date column beside it. A workbook holds it as a fraction of a day.
func (p *Parser) withDate(text string, props []schema.Prop) string {
	fraction := !p.Times.Epoch.IsZero() && (text == "0" || strings.HasPrefix(text, "0.") || strings.Contains(text, "E-"))
	if !fraction && !value.IsClock(text) {
		return text
	}
	date := slices.IndexFunc(props, func(prop schema.Prop) bool {
		return strings.EqualFold(prop.Name, "date") || strings.EqualFold(prop.Name, "day")
	})
	if date < 0 {
		return text
	}
	day, err := p.Times.Parse(props[date].Value)
	if err != nil {
		return props[date].Value
	}
	if share, err := strconv.ParseFloat(text, 64); fraction && err == nil {
		text = time.UnixMilli(int64(math.Round(share * 86_400_000))).UTC().Format("15:04:05.000")
	}
	return day.In(p.Times.Location).Format(time.DateOnly) + " " + text
}
