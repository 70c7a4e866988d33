package input

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

const parquetMagic = "PAR1"

// parquetRows are decoded at once.
const parquetRows = 32

// parquetFile is read as JSON lines, a page of each column at a time.
type parquetFile struct {
	*parquet.File
	root *parquetNode
}

func (f *File) openParquet() (err error) {
	if err := f.spill(); err != nil {
		return err
	}
	defer recoverDamage(&err, damaged)
	file, err := parquet.OpenFile(f.file, f.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		parquet.ReadBufferSize(32<<10))
	if err != nil {
		return damaged(err)
	}
	// Pages and rows are decoded whole, so the guard on the text would come too late for them.
	var unpacked float64
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			unpacked += float64(chunk.MetaData.TotalUncompressedSize)
			if chunk.MetaData.NumValues/MaxLine > group.NumRows {
				return errors.New("the lists in this Parquet file have over a million values a row")
			}
		}
	}
	if unpacked > float64(f.free) && unpacked > maxRatio*float64(f.Size) {
		return errOversized
	}
	schema := parquetSchema{elements: file.Metadata().Schema}
	f.parquet, f.Packed, f.Uniform = &parquetFile{file, schema.next(file.Root())}, true, true
	return nil
}

// recoverDamage is deferred around the library, which panics at some malformed files.
func recoverDamage(err *error, describe func(error) error) {
	if cause := recover(); cause != nil {
		*err = describe(fmt.Errorf("%v", cause))
	}
}

type parquetReader struct {
	*parquetFile
	groups []parquet.RowGroup
	group  parquet.Rows
	rows   []parquet.Row
	done   int64
	// columns holds the values of the current row that are not yet written.
	columns parquetValues
}

func (p *parquetFile) newReader() *parquetReader {
	return &parquetReader{
		parquetFile: p, groups: p.RowGroups(), rows: make([]parquet.Row, parquetRows),
		columns: make(parquetValues, p.root.end),
	}
}

func (r *parquetReader) fill(out []byte) (_ []byte, err error) {
	defer recoverDamage(&err, func(cause error) error { return cause })
	if r.group == nil {
		if len(r.groups) == 0 && r.done != r.NumRows() {
			return out, fmt.Errorf("%d of its %d rows can be read", r.done, r.NumRows())
		} else if len(r.groups) == 0 {
			return out, io.EOF
		}
		r.group, r.groups = r.groups[0].Rows(), r.groups[1:]
	}
	n, err := r.group.ReadRows(r.rows)
	for _, row := range r.rows[:n] {
		row.Range(func(column int, values []parquet.Value) bool {
			r.columns[column] = values
			return true
		})
		out = append(r.columns.appendObject(out, r.root, true), '\n')
	}
	if r.done += int64(n); errors.Is(err, io.EOF) {
		err = r.Close()
	}
	return out, err
}

// position takes all rows to be of one size.
func (r *parquetReader) position() int64 {
	return int64(float64(r.Size()) * float64(r.done) / float64(max(r.NumRows(), 1)))
}

func (r *parquetReader) Close() error {
	group := r.group
	if r.group = nil; group == nil {
		return nil
	}
	return group.Close()
}
