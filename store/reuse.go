package store

// Reuse returns an empty block that has taken over the memory of b, which must not be used again.
// Growing new columns costs a large load more than parsing does.
func (b *Block) Reuse() *Block {
	for i := range b.texts {
		b.texts[i] = b.texts[i].emptied()
	}
	return &Block{
		clock: b.clock, days: b.days[:0], hours: b.hours[:0], times: b.times[:0], seqs: b.seqs[:0],
		sources: b.sources[:0], users: b.users[:0], sessions: b.sessions[:0], eventKeys: b.eventKeys[:0],
		entries: b.entries[:0], notNew: b.notNew[:0], values: b.values.emptied(), durations: b.durations.emptied(),
		passive: b.passive[:0], texts: b.texts, props: b.props.emptied(),
	}
}
