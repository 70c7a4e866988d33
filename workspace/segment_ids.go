package workspace

import (
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/store/segments"
)

// SegmentIDs holds the id of each segment that a document's queries name. What is saved thus follows its segment
// through a renaming, and never passes to another that takes the name. A document of the first release has none,
// and gets them with its next change.
type SegmentIDs map[string]uint64

// deletedSuffix makes a name that no segment can have, because of its comma.
const deletedSuffix = ", deleted"

// sideKey begins the key that picks the people of one of the segments that stand side by side.
const sideKey = "segment:eq:"

// follow gives the segments in a query the names that they have now.
func (ids SegmentIDs) follow(encoded string, all segments.List) string {
	return renameSegments(encoded, func(name string) string {
		id, known := ids[name]
		switch segment := all.WithID(id); {
		case !known:
			return name
		case segment != nil:
			return segment.Name
		}
		return strings.TrimSuffix(name, deletedSuffix) + deletedSuffix
	})
}

// idsIn finds the segments of some queries. One that does not exist has the id 0.
func idsIn(queries []*string, all segments.List) SegmentIDs {
	ids := SegmentIDs{}
	for _, encoded := range queries {
		for _, name := range segmentsIn(*encoded) {
			ids[name] = 0
			if segment := all.Named(name); segment != nil {
				ids[name] = segment.ID
			}
		}
	}
	return ids
}

// FiltersBy reports whether a saved query names a segment.
func FiltersBy(encoded string, segment segments.Segment, all segments.List) bool {
	return slices.ContainsFunc(segmentsIn(encoded), func(name string) bool {
		named := all.Named(name)
		return named != nil && named.ID == segment.ID
	})
}

func segmentsIn(encoded string) (names []string) {
	renameSegments(encoded, func(name string) string {
		names = append(names, name)
		return name
	})
	return names
}

// renameSegments leaves a query as it is written unless a name changes.
func renameSegments(encoded string, rename func(string) string) string {
	values, _ := url.ParseQuery(encoded)
	before := values.Encode()
	for param, texts := range values {
		for i, text := range texts {
			if param == "query" { // another report's parameters
				texts[i] = renameSegments(text, rename)
			} else if param == query.SegmentField.Name {
				texts[i] = query.RenameSaved(text, rename)
			} else if strings.Contains(param, "filter") || strings.Contains(param, "any") {
				texts[i] = query.RenameValues(text, query.SegmentField.Name, rename)
			} else if key, isSide := strings.CutPrefix(text, sideKey); isSide && param == "at" {
				texts[i] = sideKey + query.RenameSaved(key, rename)
			}
		}
	}
	if after := values.Encode(); after != before {
		return after
	}
	return encoded
}
