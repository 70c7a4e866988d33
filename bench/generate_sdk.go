package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"footfall/bench/traffic"
)

// sdkLines writes a history as an SDK would: with ids, properties and many rare events. Everybody comes as a
// visitor, and half of them sign in sooner or later.
type sdkLines struct {
	random   *rand.Rand
	rare     *rand.Zipf
	signedIn []bool
}

func newSDKGenerator(s size, seed uint64) *generator {
	random := rand.New(rand.NewPCG(seed, 5))
	lines := &sdkLines{random, rand.NewZipf(random, 1.1, 2, uint64(len(traffic.RareEvents)-1)), make([]bool, s.users)}
	g := newGenerator(s, seed)
	g.appendLines = lines.append
	return g
}

func (s *sdkLines) append(e generatedEvent, lines []byte) []byte {
	user := uint64(e.user)
	if !s.signedIn[user] && user%2 == 0 && s.random.IntN(8) == 0 {
		s.signedIn[user] = true
		lines = append(s.appendStart(lines, e, "$identify"), `,"traits":`...)
		lines = append(traffic.AppendTraits(lines, user), "}\n"...)
	}
	name := traffic.CommonEvents[e.name]
	if e.name == click && s.random.IntN(5) > 0 {
		name = traffic.RareEvents[s.rare.Uint64()]
	}
	lines = e.appendFields(s.appendStart(lines, e, name))
	return append(traffic.AppendProperties(lines, name, traffic.Seeds{s.random.Uint64(), e.session, user}), "}\n"...)
}

// appendStart opens an object with what events and identify calls both have.
func (s *sdkLines) appendStart(line []byte, e generatedEvent, name string) []byte {
	high, low := s.random.Uint64(), s.random.Uint64()
	line = fmt.Appendf(line, `{"event_id":"%08x-%04x-4%03x-8%03x-%012x","event":"%s","ts":"`,
		high>>32, high>>16&0xffff, high&0xfff, low&0xfff, low>>16, name)
	line = time.UnixMilli(e.at).UTC().AppendFormat(line, "2006-01-02T15:04:05.000Z")
	line = strconv.AppendUint(append(line, `","anonymous_id":"v-`...), traffic.Mix(traffic.Mix(uint64(e.user))), 16)
	if s.signedIn[e.user] {
		line = append(append(line, `","user_id":"`...), userID(e.user)...)
	}
	return append(line, '"')
}
