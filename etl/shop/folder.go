package shop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/etl/sheet"
)

// export is a file with rows of one table.
type export struct {
	// name is the path, or what the user calls a file that lies elsewhere.
	path, name string
	table      *table
	// day is 0 if the path names none.
	day calendar.Day
}

var dayInName = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?:\D|$)`)

// findExports lists a folder's files, and whatever in it is named after no table.
// The source may also be a single file, or the folder of a single table.
func findExports(source string, options Options) (exports []export, ignored []string, err error) {
	tablesOf := options.Mapping.tablesOf
	if named := tablesOf(options.Name); named != nil {
		return []export{{path: source, name: options.Name, table: named[0]}}, nil, nil
	}
	info, err := os.Stat(source)
	if err != nil {
		return nil, nil, err
	}
	entries := []string{source}
	if info.IsDir() && tablesOf(source) == nil {
		listed, err := os.ReadDir(source)
		if err != nil {
			return nil, nil, err
		}
		entries = nil
		for _, entry := range listed {
			if !isHidden(entry.Name()) {
				entries = append(entries, filepath.Join(source, entry.Name()))
			}
		}
	}
	for _, entry := range entries {
		for _, t := range tablesOf(entry) {
			found, err := exportsUnder(entry, t)
			if err != nil {
				return nil, nil, err
			}
			exports = append(exports, found...)
		}
		if tablesOf(entry) == nil {
			ignored = append(ignored, filepath.Base(entry))
		}
	}
	if len(exports) == 0 {
		err = fmt.Errorf("%s holds no business table: name a file or subfolder after each, "+
			"such as order_info.csv or ods_order_detail/, or give their names with --mapping", source)
	}
	return exports, ignored, err
}

func exportsUnder(entry string, t *table) (exports []export, err error) {
	// The trailing separator makes the walk follow a link to a folder.
	if info, err := os.Stat(entry); err == nil && info.IsDir() {
		entry += string(filepath.Separator)
	}
	err = filepath.WalkDir(entry, func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case isHidden(file.Name()) && file.IsDir():
			return filepath.SkipDir
		case isHidden(file.Name()) || file.IsDir():
			return nil
		}
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			err = errors.New(path + " is not a regular file")
		}
		if err == nil && info.Size() > 0 { // Sqoop leaves an empty file for a day without changes
			day := dayOfPath(strings.TrimPrefix(path, filepath.Dir(filepath.Clean(entry))))
			exports = append(exports, export{path: path, name: path, table: t, day: day})
		}
		return err
	})
	return exports, err
}

// isHidden knows what Hadoop, editors and desktops leave beside data.
func isHidden(name string) bool {
	return strings.ContainsRune("._~", rune(name[0])) || strings.HasSuffix(name, ".index")
}

// TableOf names the business table that a file is named after, if there is one.
func TableOf(name string) string {
	if named := (Mapping{}).tablesOf(name); named != nil {
		return named[0].name
	}
	return ""
}

// tablesOf returns the tables that a file or folder is named after, with or without a day and extensions.
func (m Mapping) tablesOf(path string) (named []*table) {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	key := sheet.Key(dayInName.ReplaceAllString(name, ""))
	for _, t := range tables {
		if slices.ContainsFunc(m.tableNames(t), func(name string) bool { return sheet.Key(name) == key }) {
			named = append(named, t)
		}
	}
	return named
}

// dayOfPath returns the last day that a path names, or 0.
func dayOfPath(path string) (day calendar.Day) {
	for name := range strings.SplitSeq(path, string(filepath.Separator)) {
		if parts := dayInName.FindStringSubmatch(name); parts != nil {
			named, _ := calendar.ParseDay(strings.Join(parts[1:], "-"))
			day = cmp.Or(named, day)
		}
	}
	return day
}
