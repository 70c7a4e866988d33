package format

import (
	"errors"
	"slices"
	"strings"
)

// app is {"header": {...}, "events": "..."}, and appClean its header after a Hive pipeline.
var (
	app      = &Format{Name: "app", recognises: isApp, parse: parseApp}
	appClean = &Format{Name: "app-clean", recognises: isAppClean, parse: parseAppClean}
)

// appFields lists the header's fields in the order of app-clean. The first requiredAppFields must be there.
var appFields = [...]string{
	"sdk_ver", "time_zone", "commit_id", "commit_time", "pid", "app_token", "app_id", "device_id", "device_id_type",
	"release_channel", "app_ver_name", "app_ver_code", "os_name", "os_ver", "language", "country", "manufacture",
	"device_model", "resolution", "net_type",
	"account", "app_device_id", "mac", "android_id", "imei", "cid_sn", "build_num", "mobile_data_type",
	"promotion_channel", "carrier", "city",
}

const requiredAppFields = 20

type appHeader [len(appFields)]string

var appFieldIndex = func() map[string]int {
	index := map[string]int{}
	for i, name := range appFields {
		index[name] = i
	}
	return index
}()

var errAppClean = errors.New("the line does not have the 32 fields of app-clean")

func isApp(line string) bool {
	return isJSON(line) && strings.Contains(line, `"header"`) && (strings.Contains(line, `"commit_time"`) || strings.Contains(line, `"sdk_ver"`))
}

func isAppClean(line string) bool { return strings.Count(line, "\x01") == len(appFields) }

func parseApp(p *Parser, record string) error {
	object, err := p.json.Parse(record)
	if err != nil {
		return err
	}
	var header appHeader
	e := p.add(&nothingShared)
	for member := range object.Get("header").All() {
		if i, known := appFieldIndex[member[0].Key]; known {
			header[i] = member.Text()
		} else {
			e.prop(member[0].Key, member.Text())
		}
	}
	if err := p.appUpload(e, &header); err != nil || p.Options.UploadsOnly {
		return err
	}
	shared := e.Event
	for line := range strings.Lines(object.Get("events").Text()) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		at, rest, _ := strings.Cut(line, "\x01")
		_, rest, _ = strings.Cut(rest, "\x01")
		name, _, _ := strings.Cut(rest, "\x01")
		e = p.add(&shared)
		if e.Name = strings.TrimSpace(name); e.Name == "" {
			return missing("an event's name")
		}
		if e.Time, err = p.time("an event's time", strings.TrimSpace(at)); err != nil {
			return err
		}
	}
	return nil
}

func parseAppClean(p *Parser, record string) error {
	if !isAppClean(record) {
		return errAppClean
	}
	var header appHeader
	for i := range header {
		header[i], record, _ = strings.Cut(record, "\x01")
		header[i] = hiveText(header[i])
	}
	e := p.add(&nothingShared)
	err := p.appUpload(e, &header)
	if user := hiveText(record); user != "" {
		e.User = user
	}
	return err
}

func hiveText(text string) string {
	if text = strings.TrimSpace(text); text == "null" || text == `\N` {
		return ""
	}
	return text
}

func (p *Parser) appUpload(e *Event, header *appHeader) (err error) {
	if lacking := slices.Index(header[:requiredAppFields], ""); lacking >= 0 {
		return missing(appFields[lacking])
	}
	e.Name = "app_upload"
	for i, text := range header {
		switch name := appFields[i]; name {
		case "commit_time":
			e.Time, err = p.time(name, text)
		case "device_id":
			e.User = text
			e.prop(name, text)
		case "android_id":
			if e.OS == "android" && text != "" {
				e.User = text
			}
			e.prop(name, text)
		case "account":
			if text != "none" {
				e.Account = text
			}
		case "os_name":
			e.OS = strings.ToLower(text)
			e.Platform = e.OS
		case "os_ver":
			e.OSVersion = text
		case "release_channel":
			e.Channel = text
		case "app_ver_name":
			e.Version = text
		case "country":
			e.Country = text
		case "city":
			e.City = text
		case "manufacture":
			e.DeviceBrand = text
		case "device_model":
			e.DeviceModel = text
		default:
			e.prop(name, text)
		}
	}
	return err
}
