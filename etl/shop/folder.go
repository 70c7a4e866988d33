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
	"footfall/etl/input"
	"footfall/etl/sheet"
)

// export is a file with rows of one table.
type export struct {
	// name is the path, or what the user calls a file that lies elsewhere.
	path, name string
	member     input.Member
	table      *table
	// day is 0 if the path names none.
	day calendar.Day
}

var dayInName = regexp.MustCompile(`(?:^|\D)((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?:\D|$)`)

// findExports lists a folder's files, and whatever in it is named after no table.
// The source may also be a single file, a zip, or the folder of a single table.
func findExports(source string, options Options) (exports []export, ignored []string, err error) {
	tablesOf := options.Mapping.tablesOf
	info, err := os.Stat(source)
	if err != nil {
		return nil, nil, err
	}
	entries := []string{source}
	if info.Mode().IsRegular() {
		name := cmp.Or(options.Name, source)
		day := dayOfPath(filepath.Base(name))
		exports, ignored = options.Mapping.exportsIn(export{path: source, name: name, day: day}, tablesOf(name))
		if entries = nil; exports == nil && ignored == nil {
			if err := checkReadable(source); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	} else if info.IsDir() && tablesOf(source) == nil {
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
		named := tablesOf(entry)
		if named == nil {
			ignored = append(ignored, filepath.Base(entry))
			continue
		}
		files, err := filesUnder(entry)
		if err != nil {
			return nil, nil, err
		}
		for _, f := range files {
			found, _ := options.Mapping.exportsIn(f, named)
			exports = append(exports, found...)
		}
	}
	if len(exports) == 0 {
		err = fmt.Errorf("%s holds no business table: name a file or subfolder after each, "+
			"such as order_info.csv or ods_order_detail/, or give their names with --mapping", source)
	}
	return exports, ignored, err
}

// checkReadable finds the damage that may have kept a zip from being listed.
func checkReadable(path string) error {
	f, err := input.Open(path, input.Options{})
	if err != nil {
		return err
	}
	return f.Close()
}

// exportsIn gives a file, or each file in a zip, to the tables that it is named after. Names inside a zip come first.
func (m Mapping) exportsIn(f export, named []*table) (exports []export, ignored []string) {
	members := input.Members(f.path)
	if members == nil {
		members = []input.Member{{}}
	}
	for _, member := range members {
		own := named
		for part := range strings.SplitSeq(member.Name, "/") {
			if inner := m.tablesOf(part); inner != nil {
				own = inner
			}
		}
		for _, t := range own {
			exports = append(exports, export{
				path: f.path, name: member.In(f.name), member: member, table: t,
				day: cmp.Or(dayOfPath(member.Name), f.day),
			})
		}
		if own == nil && member.Name != "" {
			ignored = append(ignored, member.Name)
		}
	}
	return exports, ignored
}

// filesUnder leaves the table of each file open.
func filesUnder(entry string) (exports []export, err error) {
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
			exports = append(exports, export{path: path, name: path, day: day})
		}
		return err
	})
	return exports, err
}

// isHidden knows what Hadoop, editors and desktops leave beside data.
func isHidden(name string) bool {
	return strings.ContainsRune("._~", rune(name[0])) || strings.HasSuffix(name, ".index")
}

// TablesIn names the business tables that an uploaded file, or the files in it, are named after.
func TablesIn(path, name string) (names []string) {
	exports, _ := Mapping{}.exportsIn(export{path: path}, Mapping{}.tablesOf(name))
	for _, t := range tables {
		if slices.ContainsFunc(exports, func(e export) bool { return e.table == t }) {
			names = append(names, t.name)
		}
	}
	return names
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
