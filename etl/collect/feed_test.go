package collect

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store/storetest"
)

func TestOnlyASmallBatchWaitsAndNoLongerThanHalfTheDelay(t *testing.T) {
	f := setUp(t)
	feed, now := f.collector.feed(f.project.Name), time.Now()
	assert.False(t, feed.mayWait(now, time.Minute), "another process may have left files")
	f.send(PostHog, plainEvent("a"))
	assert.False(t, feed.mayWait(now, 0))
	assert.True(t, feed.mayWait(now, 24*time.Hour))
	assert.False(t, feed.mayWait(now.Add(-30*time.Second), time.Minute))
	f.send(PostHog, plainEvent("b")+strings.Repeat(" ", smallBatch))
	assert.False(t, feed.mayWait(now, 24*time.Hour))
}

func TestHurryStoresWhatWasPutOff(t *testing.T) {
	f := setUp(t)
	f.collector = New(storetest.Open(t, f.project.Store.Config.Data))
	f.collector.store.Attention.NoteWritten(40)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	feed := f.collector.feed(f.project.Name)
	running.Go(func() { feed.keepDraining(ctx) })
	for sent := range uint64(2) {
		f.send(PostHog, plainEvent("a"))
		f.collector.Hurry(ctx, f.project.Name)
		var stored uint64
		require.NoError(t, f.project.DB.Scan(ctx, "SELECT count() FROM events", nil, &stored))
		require.Equal(t, sent+1, stored)
	}

	f.send(PostHog, plainEvent("a"))
	time.Sleep(usualWait)
	require.NoError(t, AwaitPutOff(ctx, f.project))
	var stored uint64
	require.NoError(t, f.project.DB.Scan(ctx, "SELECT count() FROM events", nil, &stored))
	assert.EqualValues(t, 3, stored, "and so does a command in another process")
}

func TestASenderWhoIsRefusedForOverloadGetsToFinish(t *testing.T) {
	f := setUp(t)
	f.collector.memory.Store(maxMemory)
	body := strings.NewReader(strings.Repeat(" ", 8<<20))
	_, err := f.collector.Accept(Call{Request: httptest.NewRequest(http.MethodPost, "/", body), Protocol: PostHog})
	require.ErrorIs(t, err, errBusy)
	assert.Zero(t, body.Len(), "the rest of the body was read")
	assert.EqualValues(t, maxMemory, f.collector.memory.Load())
}
