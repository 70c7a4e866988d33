package format

import (
	"errors"
	"regexp"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// bundle is serverSeconds#ip#clientMillis#status#body, where the body is JSON with arrays of events.
var bundle = &Format{Name: "bundle", recognises: regexp.MustCompile(`^\d{9,}[.\d]*#[^#]*#[^#]*#[^#]*#`).MatchString, parse: parseBundle}

var errBundle = errors.New("the line is not time#ip#time#status#body")

// bundleEvents names the events of each array. Those of the first name themselves.
var bundleEvents = map[string]string{
	"appEventLogs": "", "appPageLogs": schema.PageView, "appStartupLogs": "app_start", "appUsageLogs": "app_usage", "appErrorLogs": "error",
	"eventLogs": "", "pageLogs": schema.PageView, "startupLogs": "app_start", "usageLogs": "app_usage", "errorLogs": "error",
	"EventLogs": "", "PageLogs": schema.PageView, "StartupLogs": "app_start", "UsageLogs": "app_usage", "ErrorLogs": "error",
}

func parseBundle(p *Parser, record string) error {
	var envelope [4]string
	for i := range envelope {
		var found bool
		if envelope[i], record, found = strings.Cut(record, "#"); !found {
			return errBundle
		}
	}
	body := strings.TrimSpace(record)
	if body == "" || body == "-" {
		return Skip("with an empty body")
	}
	object, err := p.json.Parse(p.unescapeBody(body))
	if err != nil {
		return err
	}
	platform := strings.ToLower(object.Text("appPlatform"))
	shared := schema.Event{
		IP: strings.TrimSpace(envelope[1]), User: object.Text("deviceId"), Platform: platform, OS: platform,
		OSVersion: object.Text("osType"), Version: object.Text("appVersion"),
		Channel: object.Text("appChannel"), DeviceModel: object.Text("deviceStyle"),
	}
	if shared.User == "" {
		return missing("deviceId")
	}
	for array := range object.All() {
		var known bool
		if shared.Name, known = bundleEvents[array[0].Key]; !known {
			continue
		}
		for element := range array.All() {
			if err := p.bundleEvent(p.add(&shared), element); err != nil {
				return err
			}
		}
	}
	if len(p.events) == 0 {
		return Skip("without events")
	}
	return nil
}

// unescapeBody undoes the web server's escaping, if the first quote shows that there is any.
func (p *Parser) unescapeBody(body string) string {
	if first := strings.IndexAny(body, `\"`); first < 0 || body[first] == '"' {
		return body
	}
	return p.unescape(body)
}

func (p *Parser) bundleEvent(e *Event, element jsontree.Tree) (err error) {
	if e.Time, err = p.time("createdAtMs", element.Text("createdAtMs")); err != nil {
		return err
	}
	for member := range element.All() {
		switch key, text := member[0].Key, member.Text(); {
		case key == "createdAtMs", key == "logType":
		case key == "eventId" && e.Name == "":
			e.Name = text
		case key == "musicID":
			e.Item = text
		case key == "mark":
			err = p.setValue(e, key, text)
		case key == "pageId":
			e.Page = text
		case key == "stayDurationSecs":
			err = p.setDuration(e, key, text, 3)
		case key == "brand":
			e.DeviceBrand = text
		case key == "country":
			e.Country = text
		case key == "province":
			e.Region = text
		default:
			e.prop(key, text)
		}
		if err != nil {
			return err
		}
	}
	if e.Name == "" {
		return missing("eventId")
	}
	return nil
}
