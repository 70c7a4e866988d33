package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"footfall/bench/traffic"
	"footfall/calendar"
)

// newVisitorGenerator makes plain events up to yesterday, of which those of odd users have only a visitor's id.
func newVisitorGenerator(s size, seed uint64) *generator {
	g := newGenerator(s, seed)
	g.last, g.appendLines = calendar.DayOf(time.Now().UTC())-1, generatedEvent.appendAsVisitor
	return g
}

func (e generatedEvent) appendAsVisitor(line []byte) []byte {
	if e.user%2 == 0 {
		return e.appendJSON(line)
	}
	line = strconv.AppendInt(append(line, `{"ts":`...), e.at, 10)
	line = append(append(line, `,"anonymous_id":"v`...), userID(e.user)...)
	line = append(append(line, `","event":"`...), traffic.CommonEvents[e.name]...)
	return append(e.appendFields(append(line, '"')), "}\n"...)
}

// changer makes changes to a history from newVisitorGenerator.
type changer struct {
	*installation
	*bench
	random *rand.Rand
	// visitors lists those who have not signed in, in a random order.
	visitors []int
}

// changes measures what small changes to a long history cost. It works on a copy of the load.
func (b *bench) changes(ctx context.Context) error {
	var r race
	_, err := r.startFootfall(ctx, b)
	if err == nil {
		err = r.merge(ctx)
	}
	if err := errors.Join(err, r.close()); err != nil {
		return err
	}
	scratch := filepath.Join(b.folder, "changed")
	if err := errors.Join(os.RemoveAll(scratch), copyFolder(ctx, r.footfall.Data, scratch)); err != nil {
		return err
	}
	c := changer{bench: b, random: rand.New(rand.NewPCG(b.seed, 7))}
	c.visitors = c.random.Perm(b.users / 2)
	if c.installation, _, err = b.install(ctx, filepath.Base(scratch)); err != nil {
		return err
	}
	defer c.Stop()
	if err := c.serve(ctx); err != nil {
		return err
	}
	heading("Small changes to %d events", b.events)
	fmt.Println(targetsHeader[1:])
	if err := c.smallLoads(ctx); err != nil {
		return err
	}
	return c.liveTraffic(ctx)
}

func copyFolder(ctx context.Context, from, to string) error {
	return exec.CommandContext(ctx, "cp", "-a", from, to).Run() // the engine's folder holds links
}

func (c *changer) signIn(lines []byte, at time.Time) []byte {
	id := userID(uint32(2*c.visitors[0] + 1))
	c.visitors = c.visitors[1:]
	return fmt.Appendf(lines, `{"ts":%d,"user_id":%q,"anonymous_id":"v%[2]s","event":"sign_in"}`+"\n", at.UnixMilli(), id)
}

// load times the command on a new file.
func (c *changer) load(ctx context.Context, lines []byte) (time.Duration, error) {
	path := filepath.Join(c.Data, fmt.Sprintf("%x.jsonl", c.random.Uint64()))
	if err := os.WriteFile(path, lines, 0o600); err != nil {
		return 0, err
	}
	done, err := c.Run(ctx, "load", path)
	return done.Elapsed, err
}

func (c *changer) smallLoads(ctx context.Context) error {
	end := time.Now().UTC().Truncate(24 * time.Hour)
	oneLine := func() (time.Duration, error) {
		return c.load(ctx, viewLine(end.Add(-time.Duration(1+c.random.IntN(3600))*time.Second), userID(c.random.Uint32())))
	}
	alone, err := bestOf(3, oneLine)
	if err != nil {
		return err
	}
	var monitors []byte
	for at := end.AddDate(0, 0, -c.days); at.Before(end); at = at.Add(10 * time.Minute) {
		monitors = append(monitors, viewLine(at, "monitor")...)
		monitors = fmt.Appendf(monitors, `{"ts":%d,"user":"kiosk","session":"forever","event":"ping"}`+"\n", at.UnixMilli())
	}
	if _, err := c.load(ctx, monitors); err != nil {
		return err
	}
	beside, err := bestOf(3, oneLine)
	if err != nil {
		return err
	}
	own, err := bestOf(3, func() (time.Duration, error) {
		return c.load(ctx, viewLine(end.Add(-time.Duration(1+c.random.IntN(599))*time.Second), "monitor"))
	})
	if err != nil {
		return err
	}
	fmt.Printf("| Loading one line | %.2f s | | |\n", alone.Seconds())
	printAtMost("The same beside two sessions that never end", beside.Seconds()/alone.Seconds(), 2, "x")
	printAtMost("A line of such a session", own.Seconds()/alone.Seconds(), 2, "x")

	signIns, err := bestOf(3, func() (time.Duration, error) {
		var lines []byte
		for range 100 {
			lines = c.signIn(lines, end.Add(-time.Second))
		}
		return c.load(ctx, lines)
	})
	printAtMost("Loading 100 sign-ins of returning visitors", signIns.Seconds(), 1, " s")
	return err
}
