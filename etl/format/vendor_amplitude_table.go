package format

import (
	"slices"
	"strings"

	"footfall/etl/sheet"
)

// amplitudeFields are those of the export, which a table may also write as words: Event Type.
var amplitudeFields = strings.Fields(`insert_id uuid event_id event_type event_time time client_event_time
	user_id device_id amplitude_id session_id event_properties user_properties groups group_properties group_type
	group_value platform os_name os_version device_family device_manufacturer device_brand device_model app_version
	version_name country region city language user_agent ip ip_address revenue price quantity revenueType productId
	currency server_upload_time server_received_time client_upload_time processed_time user_creation_time
	$insert_key $schema adid idfa app data data_type dma device_carrier device_type library location_lat location_lng
	amplitude_attribution_ids amplitude_event_type is_attribution_event global_user_properties partner_id paying
	sample_rate source_id start_version`)

// otherColumns is the member of an item that holds the columns that are no fields, but properties of the event.
const otherColumns = "other columns"

func amplitudeColumn(name string) string {
	if name == "$insert_id" {
		return name
	}
	head, rest, nested := strings.Cut(name, ".")
	if i := slices.IndexFunc(amplitudeFields, func(f string) bool { return sheet.Key(f) == sheet.Key(head) }); i >= 0 {
		if nested {
			return amplitudeFields[i] + "." + rest
		}
		return amplitudeFields[i]
	}
	if sheet.Key(name) == "os" {
		return "os_name"
	}
	return otherColumns + "." + name
}
