package format

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"footfall/etl/input"
	"footfall/etl/sheet"
)

// readEventData makes a JSON object of each event's rows in the event_data.csv that lies beside website_event.csv.
func readEventData(plan *Plan) error {
	folder, name := filepath.Split(plan.surroundings.Path)
	if !strings.Contains(name, "website_event") {
		return nil
	}
	path := folder + strings.Replace(name, "website_event", "event_data", 1)
	file, err := openIfThere(path)
	if file != nil {
		defer file.Close()
		plan.eventData, err = eventDataIn(file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	return nil
}

func eventDataIn(file *input.File) (map[string]string, error) {
	sample, err := file.Head(input.MaxLine)
	if err != nil || strings.TrimSpace(string(sample)) == "" {
		return nil, err
	}
	layout := sheet.Detect(string(sample), func(key string) bool { return key == "datakey" || key == "stringvalue" })
	id, key := max(layout.Column("event_id"), layout.Column("website_event_id")), layout.Column("data_key")
	text, number := layout.Column("string_value"), layout.Column("number_value")
	if min(id, key, text, number) < 0 {
		return nil, missing("one of the columns event_id, data_key, string_value and number_value")
	}
	objects := map[string]string{}
	var cells []string
	for record, err := range file.Records(layout.Separator, int64(layout.Start)) {
		if err != nil {
			return nil, err
		}
		// A broken row is rejected when its own file is loaded.
		if cells, err = layout.Cells(cells, record); err != nil || len(cells) == 0 {
			continue
		}
		object := []byte(cmp.Or(objects[cells[id]], "{"))
		if len(object) > 1 {
			object[len(object)-1] = ','
		}
		value := umamiValue(withoutNull(cells[text]), withoutNull(cells[number]))
		object = appendQuoted(append(appendQuoted(object, cells[key]), ':'), value)
		objects[strings.Clone(cells[id])] = string(append(object, '}'))
	}
	return objects, nil
}
