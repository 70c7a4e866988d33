package store

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/property/layout"
	"footfall/store/schema"
)

// Batch is stored whole or not at all.
type Batch struct {
	Blocks []*Block
	// OfFiles keeps the events whose id is there already in held_events, for when the first one is undone, and
	// trusts a short id less than a live sender's.
	OfFiles bool
	// Attach stores what belongs with the events, such as how far a file was read. Its rows go into
	// tables with a column named batch, which holds stored.Number, and vanish if the batch does.
	Attach func(ctx context.Context, stored Stored) error
}

// Stored says what became of a batch.
type Stored struct {
	Number uint64
	Events int
	// Repeats were left out because an event with their id was there already.
	Repeats int
	// Withheld events were left out because they have expired, or their user was erased.
	Withheld int
	// Privacy must be applied to whatever Attach stores about users.
	Privacy *PrivacyFilter
}

// Insert stores a batch durably. After an error the batch may or may not have been stored: what its
// Attach wrote tells which, when read in a later Write.
func (w *Writer) Insert(ctx context.Context, batch Batch) (Stored, error) {
	filter, err := w.PrivacyFilter(ctx)
	if err != nil {
		return Stored{}, err
	}
	blocks, repeats, err := w.dropRepeats(ctx, batch.Blocks, batch.OfFiles)
	if err != nil {
		return Stored{}, err
	}
	if blocks, err = w.giveToOwners(ctx, blocks); err != nil {
		return Stored{}, err
	}
	blocks, withheld, earlier := filter.Apply(blocks)
	repeats, withheldRepeats, _ := filter.Apply(repeats)
	columns, err := w.columnsFor(ctx, blocks)
	if err != nil {
		return Stored{}, err
	}
	if err := w.notePassive(ctx, batch.Blocks); err != nil {
		return Stored{}, err
	}
	stored := Stored{
		Number: w.NextNumber(), Events: eventsIn(blocks), Repeats: eventsIn(repeats),
		Withheld: withheld + withheldRepeats, Privacy: filter,
	}
	intent := entry{
		Number: stored.Number, Days: daysIn(blocks), Kind: batchEntry,
		Condition: fmt.Sprintf("batch = %d", stored.Number), Batches: []uint64{stored.Number},
	}
	if err := w.record(ctx, intent); err != nil {
		return Stored{}, err
	}
	if err := w.send(ctx, blocks, columns, stored.Number); err != nil {
		return Stored{}, err
	}
	if batch.OfFiles {
		if err := w.sendHeld(ctx, repeats, stored.Number); err != nil {
			return Stored{}, err
		}
	}
	if err := w.sendIdentities(ctx, batch.Blocks, stored); err != nil {
		return Stored{}, err
	}
	if err := w.sendLookups(ctx, batch.Blocks, stored.Number); err != nil {
		return Stored{}, err
	}
	if err := w.AddKnownUsers(ctx, stored, earlier); err != nil {
		return Stored{}, err
	}
	if batch.Attach != nil {
		if err := batch.Attach(ctx, stored); err != nil {
			return Stored{}, err
		}
	}
	return stored, w.close(ctx, intent)
}

// AddKnownUsers records, with a batch, users who were there before the data begins.
func (w *Writer) AddKnownUsers(ctx context.Context, stored Stored, users []uint64) error {
	var rows [][]any
	for _, user := range users {
		if !stored.Privacy.erased(user) {
			rows = append(rows, []any{user, stored.Number})
		}
	}
	return w.DB.Insert(ctx, "known_users (user, batch)", rows...)
}

func (w *Writer) send(ctx context.Context, blocks []*Block, columns layout.Layout, number uint64) error {
	firstEvents := new(firstEventCache)
	return w.sendTo(ctx, "events", blocks, columns, number, func(b *Block) proto.Input {
		return proto.Input{
			{Name: "day", Data: &b.days}, {Name: "hour", Data: &b.hours}, {Name: "shadowed", Data: firstEvents.mark(b)},
		}
	})
}

func (w *Writer) sendHeld(ctx context.Context, blocks []*Block, number uint64) error {
	return w.sendTo(ctx, schema.HeldTable, blocks, nil, number, func(*Block) proto.Input { return nil })
}

// sendTo inserts blocks into a table of events, with the extra columns that only this table has.
func (w *Writer) sendTo(
	ctx context.Context, table string, blocks []*Block, columns layout.Layout, number uint64,
	extra func(*Block) proto.Input,
) error {
	if len(blocks) == 0 {
		return nil
	}
	blocks = splitBlocks(blocks, columns.RowsPerPart()/blocksPerPart)
	used := make([]bool, len(textFields))
	for i := range used {
		used[i] = slices.ContainsFunc(blocks, func(b *Block) bool { return b.texts[i].rows > 0 })
	}
	properties := newPropertyEncoder(columns)
	inputOf := func(b *Block) proto.Input {
		return slices.Concat(b.input(number, used), properties.input(&b.props), extra(b))
	}
	input := inputOf(blocks[0])
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{
		"insert_allow_materialized_columns": 1, "min_insert_block_size_rows": columns.RowsPerPart(),
	})
	return w.DB.Columnar(ctx, ch.Query{
		Body:  input.Into(table),
		Input: input,
		OnInput: func(context.Context) error {
			if blocks = blocks[1:]; len(blocks) == 0 {
				copy(input, inputOf(w.NewBlock()))
				return io.EOF
			}
			copy(input, inputOf(blocks[0]))
			return nil
		},
	})
}

// blocksPerPart keeps a block small beside the part that the server gathers from it.
const blocksPerPart = 6

func splitBlocks(blocks []*Block, maxRows int) (split []*Block) {
	for _, block := range blocks {
		if block.Len() <= maxRows {
			split = append(split, block)
			continue
		}
		for start := 0; start < block.Len(); start += maxRows {
			drop := slices.Repeat([]bool{true}, block.Len())
			clear(drop[start:min(start+maxRows, len(drop))])
			split = append(split, block.without(drop))
		}
	}
	return split
}

func eventsIn(blocks []*Block) (events int) {
	for _, block := range blocks {
		events += block.Len()
	}
	return events
}

func daysIn(blocks []*Block) (days []time.Time) {
	seen := map[proto.Date]bool{}
	for _, block := range blocks {
		for row, day := range block.days {
			if row == 0 || day != block.days[row-1] {
				seen[day] = true
			}
		}
	}
	for _, day := range slices.Sorted(maps.Keys(seen)) {
		days = append(days, calendar.Day(day).Time())
	}
	return days
}
