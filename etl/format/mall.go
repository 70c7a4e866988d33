package format

import (
	"cmp"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// mall is a JSON object with common, ts and some of start, page, displays, actions and err.
var mall = &Format{Name: "mall", recognises: isMall, parse: parseMall}

func isMall(line string) bool {
	return isJSON(line) && strings.Contains(line, `"common"`) && strings.Contains(line, `"mid"`)
}

func parseMall(p *Parser, record string) error {
	object, err := p.json.Parse(record)
	if err != nil {
		return err
	}
	shared := mallCommon(object.Get("common"))
	if shared.User == "" {
		return missing("common.mid")
	}
	if shared.Time, err = p.time("ts", object.Text("ts")); err != nil {
		return err
	}
	if start := object.Get("start"); start != nil {
		err = p.mallEvent(&shared, "app_start", start)
	}
	if page := object.Get("page"); page != nil {
		shared.Page = page.Text("page_id")
		err = cmp.Or(err, p.mallEvent(&shared, schema.PageView, page))
		p.events[len(p.events)-1].Entry = page.Text("last_page_id") == ""
	}
	for display := range object.Get("displays").All() {
		err = cmp.Or(err, p.mallEvent(&shared, "impression", display))
	}
	for action := range object.Get("actions").All() {
		err = cmp.Or(err, p.mallEvent(&shared, action.Text("action_id"), action))
	}
	if failure := object.Get("err"); failure != nil {
		err = cmp.Or(err, p.mallEvent(&shared, "error", failure))
	}
	if len(p.events) == 0 {
		return Skip("without events")
	}
	return err
}

func mallCommon(common jsontree.Tree) (e schema.Event) {
	for member := range common.All() {
		switch text := member.Text(); member[0].Key {
		case "mid":
			e.User = text
		case "uid":
			e.Account = text
		case "sid":
			e.Session = text
		case "ch":
			e.Channel = text
		case "vc":
			e.Version = text
		case "ar":
			e.Region = text
		case "ba":
			e.DeviceBrand = text
		case "md":
			e.DeviceModel = text
		case "is_new":
			e.NotNew = text == "0"
		case "os":
			name, version, _ := strings.Cut(text, " ")
			e.OS, e.OSVersion = strings.ToLower(name), strings.TrimSpace(version)
			e.Platform = e.OS
		}
	}
	return e
}

func (p *Parser) mallEvent(shared *schema.Event, name string, part jsontree.Tree) (err error) {
	if name == "" {
		return missing("action_id")
	}
	if len(p.events) > maxEvents {
		return errManyEvents
	}
	e := p.add(shared)
	e.Name = name
	for member := range part.All() {
		switch key, text := member[0].Key, member.Text(); key {
		case "page_id", "action_id":
		case "item":
			e.Item = text
		case "during_time":
			err = p.setDuration(e, key, text, 0)
		case "ts":
			e.Time, err = p.time("an action's ts", text)
		default:
			e.prop(key, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
