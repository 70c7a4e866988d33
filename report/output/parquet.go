package output

import (
	"io"
	"math/big"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/shopspring/decimal"

	"footfall/calendar"
	"footfall/report"
)

const (
	decimalBytes = 16
	// rowGroup bounds the memory of a file, since a group is held until it is complete.
	rowGroup = 25_000
	// pageBytes is what each column gathers before it is compressed. The usual 256 kB add up over a wide table.
	pageBytes = 32 << 10
)

var (
	scales       = map[report.Type]int32{report.Money: 6, report.Number: 9}
	parquetTypes = map[report.Type]parquet.Node{
		report.Text: parquet.String(), report.Date: parquet.Date(), report.Time: parquet.Timestamp(parquet.Millisecond),
		report.Boolean: parquet.Leaf(parquet.BooleanType), report.Integer: parquet.Int(64),
		report.Rate: parquet.Leaf(parquet.DoubleType), report.Seconds: parquet.Leaf(parquet.DoubleType),
		report.Money: parquetDecimal(report.Money), report.Number: parquetDecimal(report.Number),
	}
)

func parquetDecimal(kind report.Type) parquet.Node {
	return parquet.Decimal(int(scales[kind]), 38, parquet.FixedLenByteArrayType(decimalBytes))
}

// orderedGroup keeps the report's order of columns, where parquet.Group would sort them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetSchema(columns []report.Column) *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		root.Group[column.Name] = parquet.Optional(parquetTypes[column.Type])
		root.fields = slices.Concat(root.fields, parquet.Group{column.Name: root.Group[column.Name]}.Fields())
	}
	return parquet.NewSchema("report", root)
}

func writeParquet(out io.Writer, pages Pages) error {
	var writer *parquet.GenericWriter[any]
	for page, err := range pages {
		if err != nil {
			return err
		}
		if writer == nil {
			writer = parquet.NewGenericWriter[any](out, parquetSchema(page.Columns), parquet.Compression(&parquet.Snappy),
				parquet.MaxRowsPerRowGroup(rowGroup), parquet.PageBufferSize(pageBytes))
		}
		row := make(parquet.Row, len(page.Columns))
		for _, cells := range page.Rows {
			for i, cell := range cells {
				if row[i] = parquet.NullValue().Level(0, 0, i); cell != nil {
					row[i] = parquetValue(page.Columns[i], cell).Level(0, 1, i)
				}
			}
			if _, err := writer.WriteRows([]parquet.Row{row}); err != nil {
				return err
			}
		}
	}
	return writer.Close()
}

var twosComplement = new(big.Int).Lsh(big.NewInt(1), 8*decimalBytes)

func parquetValue(column report.Column, cell any) parquet.Value {
	switch column.Type {
	case report.Date:
		return parquet.Int32Value(int32(cell.(calendar.Day)))
	case report.Time:
		return parquet.Int64Value(cell.(time.Time).UnixMilli())
	case report.Rate, report.Seconds:
		return parquet.DoubleValue(report.Float(cell))
	case report.Integer:
		return parquet.Int64Value(decimal.RequireFromString(column.Format(cell)).IntPart())
	case report.Money, report.Number:
		units := decimal.RequireFromString(column.Format(cell)).Shift(scales[column.Type]).Round(0).BigInt()
		return parquet.FixedLenByteArrayValue(units.Mod(units, twosComplement).FillBytes(make([]byte, decimalBytes)))
	}
	return parquet.ValueOf(cell)
}
