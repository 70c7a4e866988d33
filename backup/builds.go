package backup

import (
	"fmt"

	"footfall/store/schema"
)

// manifests names the table that publishes each series of builds.
var manifests = map[schema.Flag]string{
	schema.BuiltWithSessions: "session_manifests", schema.BuiltWithProperties: "property_manifests",
}

// notSuperseded is the condition for the rows of a table that are worth saving, and empty if all are. A build that
// only earlier manifests name is kept for the reports that are under way, and a restored project has none.
func notSuperseded(name string) string {
	table, _ := schema.Find(name)
	for flag, manifest := range manifests {
		if table.Is(flag) {
			return fmt.Sprintf(`build NOT IN (SELECT DISTINCT arrayJoin(builds) AS named FROM %s
				WHERE named NOT IN (SELECT arrayJoin(argMax(builds, run)) FROM %[1]s))`, manifest)
		}
	}
	return ""
}
