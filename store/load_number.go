package store

import "context"

// NextLoadNumber gives a load, be it of events or of a shop, a number that the project has never used.
func (w *Writer) NextLoadNumber(ctx context.Context) (number uint64, err error) {
	if err := w.DB.Scan(ctx, "SELECT max(number) + 1 FROM loads", nil, &number); err != nil {
		return 0, err
	}
	return number, w.DB.Insert(ctx, "loads (number)", []any{number})
}
