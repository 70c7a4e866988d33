package etl_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/privacy"
	"footfall/store/storetest"
)

// entry is an event of the model's list. Mending it raises its version.
type entry struct{ number, version int }

const modelEntries = 60

func (e entry) user() string  { return fmt.Sprint("u", e.number%7) }
func (e entry) label() string { return fmt.Sprintf("label%d", e.version) }

// time gives each format a day of its own, so that one project and one load serve them all.
func (e entry) time(format int) time.Time {
	return time.Date(2025, 3, 1+format, 10, 0, 1+e.number*37, 0, time.UTC)
}

const (
	modelHeader = `"sdk_ver":"1","time_zone":"0","commit_id":"c","commit_time":"{ms}","pid":"p","app_token":"t",` +
		`"app_id":"a","device_id":"{user}","device_id_type":"mac","release_channel":"s","app_ver_name":"{label}",` +
		`"app_ver_code":"7","os_name":"ios","os_ver":"1","language":"en","country":"NO","manufacture":"m",` +
		`"device_model":"o","resolution":"1x1","net_type":"3"`
	modelFields   = "1,0,c,{time},p,t,a,{user},mac,s,{label},7,ios,1,en,NO,m,o,1x1,3,,,,,,,,,,,,{user}"
	modelRequest  = `[{clf}] "GET /{label}?id=7&tab=a HTTP/1.1" 200 1 "-" "Mozilla/5.0 Firefox/120.0"`
	modelBalancer = `{iso} lb {ip}:2817 10.0.0.1:80 0.000 0.001 0.000 200 200 34 366 ` +
		`"GET https://shop.example:443/{label}?id=7 HTTP/2.0" "Mozilla/5.0 Firefox/120.0" - -`
)

// modelFormats gives the header and the line of each format. Where there are several, files take turns.
var modelFormats = [][][2]string{
	{
		{"user,time,event,note\n", "{user},{time},buy,{label}"},
		{"No;note;Event;Timestamp;User ID\n", "{row};{label};buy;{ms};{user}"},
	},
	{
		{"", `{"user":"{user}","time":{ms},"event":"buy","note":"{label}"}`},
		{"", `{"note":"{label}","event":"buy","time":"{time}","user":"{user}"}`},
	},
	{{"", `{"event_id":"e{ms}","user":"{user}","time":{ms},"event":"buy","note":"{label}"}`}},
	{{"", "192.0.2.1,{user},{time},/{label}"}},
	{
		{"", "192.0.2.1 - {user} " + modelRequest},
		{"", "web-1  | shop.example 10.0.0.9 - {user} " + modelRequest + ` "192.0.2.1"`},
	},
	{{"", `{"header":{` + modelHeader + `}}`}},
	{{"", strings.ReplaceAll(modelFields, ",", "\x01")}},
	{{"", "192.0.2.1^A{s}^Ashop.example^A/b.gif?en=e_pv&u_ud={user}&p_url=%2F{label}"}},
	{{"", `{"common":{"mid":"{user}"},"page":{"page_id":"{label}"},"ts":{ms}}`}},
	{{"", `{s}#192.0.2.1#{ms}#200#{"deviceId":"{user}","appPageLogs":[{"createdAtMs":{ms},"pageId":"{label}"}]}`}},
	{
		{"", `{"ts":{s},"logger":"http.log.access","request":{"remote_ip":"192.0.2.1","method":"GET",` +
			`"uri":"/{label}?tab=a"},"user_id":"{user}","status":200}`},
		{"", `{"ClientHost":"192.0.2.1","ClientUsername":"{user}","DownstreamStatus":200,"RequestMethod":"GET",` +
			`"RequestPath":"/{label}","StartUTC":"{iso}"}`},
		{"", `{"time":"{clf}","remote_addr":"192.0.2.1","remote_user":"{user}","request":"GET /{label} HTTP/2.0",` +
			`"status":"200"}`},
	},
	{{
		"#Fields: date time cs-method cs-uri-stem cs-username c-ip sc-status\n",
		"{time} GET /{label} {user} 192.0.2.1 200",
	}},
	// These know a visitor only by the address, and give each the same id.
	{{
		"#Version: 1.0\n#Fields: date time c-ip cs-method cs-uri-stem sc-status cs(User-Agent)\n",
		"{tabbed}\t{ip}\tGET\t/{label}\t200\tMozilla/5.0%20Firefox/120.0",
	}},
	{{"", "h2 " + modelBalancer}, {"", modelBalancer}},
}

const formatWithIDs = 2

// piece is a file in every format, with the loads that brought it.
type piece struct {
	name    string
	entries []entry
	variant int
	// mendable pieces are in an order of their own, so that no other is the same file at another length.
	mendable bool
	// parts are further files that come first, and hold nothing that the piece does not.
	parts [][]entry
	loads []uint64
}

// model knows which pieces are loaded, in the order of loading, and who is erased.
type model struct {
	*site
	random *rand.Rand
	pieces []piece
	erased map[string]bool
	made   int
	// engineKills is how many are left, since each costs a start of the engine.
	engineKills int
}

func (m *model) writePiece(p piece) (paths []string) {
	for i, entries := range p.parts { // named as a rotated log is
		paths = append(paths, m.writePiece(piece{name: fmt.Sprint("cut-", p.name, ".", i), entries: entries})...)
	}
	for format, variants := range modelFormats {
		variant := variants[p.variant%len(variants)]
		text := variant[0]
		for row, e := range p.entries {
			at := e.time(format)
			text += strings.NewReplacer("{user}", e.user(), "{label}", e.label(), "{row}", fmt.Sprint(row),
				"{time}", at.Format(time.DateTime), "{clf}", at.Format("02/Jan/2006:15:04:05 -0700"),
				"{s}", fmt.Sprint(at.Unix()), "{iso}", at.Format(time.RFC3339), "{tabbed}", at.Format("2006-01-02\t15:04:05"),
				"{ip}", fmt.Sprint("192.0.2.", e.number%7), "{ms}", fmt.Sprint(at.UnixMilli())).Replace(variant[1]) + "\n"
		}
		name := fmt.Sprintf("%s.%d%s", p.name, format, []string{"", ".gz"}[p.variant%2])
		m.write(name, text)
		paths = append(paths, m.path(name))
	}
	return paths
}

// cut takes entries from the list, in which one stands twice.
func cut(from, to int) (entries []entry) {
	for number := from; number < to; number++ {
		if entries = append(entries, entry{number: number}); number == 27 {
			entries = append(entries, entry{number: number})
		}
	}
	return entries
}

func (m *model) newPiece(kind string) piece {
	from := 5 * m.random.IntN(modelEntries/5-2)
	to := from + 15 + 5*m.random.IntN((modelEntries-from)/5-2)
	m.made++
	p := piece{name: fmt.Sprint(kind, m.made), entries: cut(from, to), variant: m.random.IntN(6)}
	switch kind {
	case "joined":
		// Its parts share one line, which only the piece itself shows to be one event.
		own := 2*modelEntries + 10*m.made
		p.entries = slices.Concat(cut(to-5, to), cut(from, to-5-5*m.random.IntN(2)), cut(own, own+7))
		p.parts = [][]entry{cut(own, own+4), cut(own+3, own+7)}
	case "reordered":
		p.mendable = true
		m.random.Shuffle(len(p.entries), func(i, j int) { p.entries[i], p.entries[j] = p.entries[j], p.entries[i] })
	}
	return p
}

// interrupted often breaks work off at some point, or kills the engine under it, before it runs it to its end.
func (m *model) interrupted(work func(context.Context) error) error {
	for m.random.IntN(3) == 0 {
		ctx, stop := context.WithTimeout(m.Context(), m.someTime())
		_ = work(ctx)
		stop()
	}
	if m.engineKills > 0 && m.random.IntN(3) == 0 {
		m.engineKills--
		ended := make(chan error)
		go func() { ended <- work(m.Context()) }()
		time.Sleep(m.someTime())
		storetest.KillEngine(m, m.project.Store.Config.Data)
		m.Log("interrupted:", <-ended)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err := work(m.Context()); !clickhouse.IsUnavailable(err) || time.Now().After(deadline) {
			return err
		}
	}
}

func (m *model) someTime() time.Duration { return time.Duration(m.random.IntN(400)) * time.Millisecond }

// killLoader has another process begin a load, kills it, and does what the next command would.
func (m *model) killLoader(paths []string, replace bool) {
	job := childJob{Paths: paths, Replace: replace, BatchSize: 40_000 * m.random.IntN(2)}
	loader, ended := m.startLoader(job, []string{batchOpened, batchStored}[m.random.IntN(2)])
	time.Sleep(m.someTime() / 4)
	_ = loader.Process.Kill()
	m.Log("interrupted:", <-ended)
	require.NoError(m, etl.Recover(m.Context(), m.project))
}

func (m *model) loadPiece(p piece, options etl.Options) {
	paths := m.writePiece(p)
	var known uint64
	require.NoError(m, m.project.DB.Scan(m.Context(), "SELECT max(load) FROM spans", nil, &known))
	if m.random.IntN(3) == 0 {
		m.killLoader(paths, options.Replace)
	}
	err := m.interrupted(func(ctx context.Context) error {
		_, err := etl.Load(ctx, m.project, paths, options)
		return err
	})
	require.NoError(m, err)
	p.loads = nil
	require.NoError(m, m.project.DB.Scan(m.Context(),
		fmt.Sprint("SELECT groupUniqArray(load) FROM spans WHERE load > ", known), nil, &p.loads))
	if len(p.loads) > 0 || options.Replace { // or else it was a copy, which is no load
		m.pieces = append(m.pieces, p)
	}
}

// mend changes an entry that no other piece will ever hold, so that nothing but its own piece is in doubt.
// It may also drop the earliest ones. Unless it is told to replace, the loader is killed, and nothing may change.
func (m *model) mend(replace bool) {
	for _, p := range slices.Backward(m.pieces) {
		if !p.mendable {
			continue
		}
		first := slices.MinFunc(p.entries, func(a, b entry) int { return a.number - b.number }).number
		if len(p.entries) > 20 {
			first += 5 * m.random.IntN(2)
		}
		p.entries = slices.DeleteFunc(slices.Clone(p.entries), func(e entry) bool { return e.number < first })
		m.made++
		own := &p.entries[slices.IndexFunc(p.entries, func(e entry) bool { return e.version > 0 })]
		if own.version = m.made; replace {
			m.loadPiece(p, etl.Options{Replace: true})
		} else if !m.erased[own.user()] { // or else nothing is left to be in doubt
			m.killLoader(m.writePiece(p), false)
		}
		return
	}
	m.add("reordered")
}

// goBack puts the version before the latest one in its place.
func (m *model) goBack() {
	latest := len(m.pieces) - 1
	for _, p := range slices.Backward(m.pieces[:latest]) {
		if p.name == m.pieces[latest].name {
			m.loadPiece(p, etl.Options{Replace: true})
			return
		}
	}
	m.mend(true)
}

func (m *model) setPageParameters(names []string) {
	require.NoError(m, m.project.SetPageParameters(m.Context(), names))
	var err error
	m.project, err = m.project.Store.Project(m.Context(), m.project.Name)
	require.NoError(m, err)
}

func (m *model) add(kind string) {
	p := m.newPiece(kind)
	if p.mendable {
		p.entries = append(p.entries, entry{number: modelEntries + m.made, version: m.made})
	}
	m.loadPiece(p, etl.Options{})
}

func (m *model) undo() {
	if len(m.pieces) == 0 {
		return
	}
	i := m.random.IntN(len(m.pieces))
	for _, number := range m.pieces[i].loads {
		err := m.interrupted(func(ctx context.Context) error {
			_, err := etl.Unload(ctx, m.project, number)
			return err
		})
		require.True(m, err == nil || errors.Is(err, catalog.ErrNotFound), err)
	}
	m.pieces = slices.Delete(m.pieces, i, i+1)
}

func (m *model) erase() {
	e := entry{number: m.random.IntN(7)}
	paths := m.writePiece(piece{name: "erased", entries: []entry{e}})
	previews, err := etl.Previews(m.Context(), m.project, paths[len(paths)-1:], etl.Options{})
	require.NoError(m, err)
	for _, user := range []string{e.user(), previews[0].Events[0].User} {
		m.erased[user] = true
		_, err := privacy.Erase(m.Context(), m.project, user)
		require.NoError(m, err)
	}
}

// expected counts each entry as often as the piece that has it most often, among the latest of each name.
func (m *model) expected() (events []string) {
	latest, counts := map[string]piece{}, map[entry]int{}
	for _, p := range m.pieces {
		latest[p.name] = p
	}
	for p := range maps.Values(latest) {
		own := map[entry]int{}
		for _, e := range p.entries {
			own[e]++
			counts[e] = max(counts[e], own[e])
		}
	}
	for format := range modelFormats {
		for e, count := range counts {
			if format == formatWithIDs {
				count = 1
			}
			if !m.erased[e.user()] {
				event := fmt.Sprint(e.time(format).Format(time.DateTime), " ", e.user(), " ", e.label())
				events = append(events, slices.Repeat([]string{event}, count)...)
			}
		}
	}
	slices.Sort(events)
	return events
}

func (m *model) check(step string) {
	var events, erased []string
	require.NoError(m, m.project.DB.Scan(m.Context(), `
		SELECT arraySort(groupArray(concatWithSeparator(' ', toString(toDateTime(time, 'UTC')),
			if(length(user_id) = 2, user_id, concat('u', right(ip, 1))),
			extract(concat(page, version, props['note']), 'label[0-9]+')))) FROM events`, nil, &events))
	require.Equal(m, strings.Join(m.expected(), "\n"), strings.Join(events, "\n"), step)
	require.Equal(m, m.ask("SELECT uniqExact(day, user) FROM events"),
		m.ask("SELECT count() FROM user_days FINAL"), step)
	require.NoError(m, m.project.DB.Scan(m.Context(), "SELECT groupUniqArray(user_id) FROM held_events", nil, &erased))
	require.False(m, slices.ContainsFunc(erased, func(user string) bool { return m.erased[user] }), step)
}

// FOOTFALL_MODEL_SEED tries another sequence.
func TestAProjectHoldsWhatItsRemainingFilesGive(t *testing.T) {
	t.Parallel()
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("FOOTFALL_MODEL_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	installation := storetest.Open(t, storetest.Data(t))
	project, err := installation.CreateProject(t.Context(), store.ProjectInfo{Name: "model", Timezone: "UTC"})
	require.NoError(t, err)
	m := &model{
		site: &site{T: t, project: project, folder: t.TempDir()}, random: rand.New(rand.NewPCG(seed, 0)),
		erased: map[string]bool{}, engineKills: 2,
	}
	steps := []string{"cut", "joined", "reordered", "mend", "doubt", "erase", "undo", "undo"}
	m.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	steps = slices.Insert(steps, slices.Index(steps, "mend")+1, "back")
	steps = slices.Concat([]string{"reordered", "cut"}, steps, []string{"undo"})
	for i, step := range steps {
		m.setPageParameters([][]string{nil, {"id"}, {"tab", "id"}}[i%3])
		switch step {
		case "back":
			m.goBack()
		case "mend", "doubt":
			m.mend(step == "mend")
		case "erase":
			m.erase()
		case "undo":
			m.undo()
		default:
			m.add(step)
		}
		m.check(fmt.Sprint("after ", steps[:i+1]))
	}
}
