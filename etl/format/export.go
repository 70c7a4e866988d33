package format

import "slices"

// IsExport reports whether the format with a name is marked as Export.
func IsExport(name string) bool {
	return name == Orders || name == OrderExport ||
		slices.ContainsFunc(formats, func(format *Format) bool { return format.Name == name && format.Export })
}
