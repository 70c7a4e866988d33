// Package lookups loads, describes and deletes lookup tables for the command, the pages and the API.
package lookups

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"footfall/etl/lookupfile"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store"
	"footfall/store/lookup"
)

// Request says what to make of a file. Where the table exists, On and Key default to its own.
type Request struct {
	Name, On string
	lookupfile.Options
}

// FileError is a fault of the file, as opposed to a failure to store it.
type FileError struct{ error }

func (e FileError) Unwrap() error { return e.error }

// Draft is a file on its way to being a table.
type Draft struct {
	Request
	// File is nil if it could not be opened.
	File *lookupfile.File
	// Replaced is the table that has the name now, or nil.
	Replaced *lookup.Table
	project  *store.Project
}

// Open reads a file's header. After an error the draft is closed, but still describes the file.
func Open(ctx context.Context, p *store.Project, path string, request Request) (*Draft, error) {
	d := &Draft{Request: request, project: p}
	loaded, err := lookup.Loaded(ctx, p)
	if err != nil {
		return d, err
	}
	if i := slices.IndexFunc(loaded, func(t lookup.Table) bool { return t.Name == d.Name }); i >= 0 {
		d.Replaced, d.On = &loaded[i], cmp.Or(d.On, loaded[i].On)
	}
	if d.File, err = lookupfile.Open(path, d.Options); err != nil {
		d.Close()
		return d, FileError{err}
	}
	if d.Key == "" && d.Replaced != nil {
		d.File.ChooseKey(d.Replaced.Key)
	}
	return d, nil
}

// Close releases the file.
func (d *Draft) Close() {
	if d.File != nil {
		_ = d.File.Close() // it was only read
	}
}

// Check finds whatever would keep the file from being loaded.
func (d *Draft) Check(ctx context.Context) error {
	if err := lookup.CheckName(d.Name); err != nil {
		return err
	} else if d.On == "" {
		return query.Problemf("name the field that the table joins on, such as prop.workspace or item")
	}
	p, err := plan.New(ctx, d.project, time.Now())
	if err != nil {
		return err
	}
	table := lookup.New(d.Name, d.On, d.File.Header)
	_, on, err := joinedField(ctx, p, table)
	if err != nil {
		return err
	}
	if err := d.File.Check(on, d.project.Location); err != nil {
		return FileError{err}
	}
	if d.Replaced == nil {
		return nil
	}
	kept := func(c lookup.Column) bool { return table.Position(c.Name) > 0 }
	for _, lost := range slices.DeleteFunc(slices.Clone(d.Replaced.Columns), kept) {
		if uses, err := usesOf(ctx, d.project, table, lost); err != nil || uses != nil {
			return cmp.Or(err, error(InUse{query.Problemf("the file lacks the column %s, which these use: %s",
				lost.Name, strings.Join(uses, ", "))}))
		}
	}
	return nil
}

// Load stores a file as a table, in place of any with its name. After an error that one is as it was.
func Load(ctx context.Context, p *store.Project, path string, request Request) (Loaded, error) {
	d, err := Open(ctx, p, path, request)
	if err == nil {
		defer d.Close()
		err = d.Check(ctx)
	}
	if err != nil {
		return Loaded{}, err
	}
	table, err := lookup.Replace(ctx, p, lookup.New(d.Name, d.On, d.File.Header), d.File.Rows())
	return Loaded{Table: table, Erased: d.File.RowCount - table.Rows, Unnamed: d.File.Unnamed}, err
}

// Loaded is a new table, with what was left out of it: rows of erased people, and columns without a name.
type Loaded struct {
	lookup.Table
	Erased, Unnamed int
}
