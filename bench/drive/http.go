package drive

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// Answers come uncompressed, as they do for curl and from the rivals.
var sharedClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}}

// buffers keeps the client's own allocations out of the times.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// StatusError is an answer other than 200.
type StatusError struct {
	Status int
	Body   []byte
}

func (e *StatusError) Error() string { return fmt.Sprintf("status %d: %.400s", e.Status, e.Body) }

// Send returns the answer to a request, and how long it took.
func Send(client *http.Client, request *http.Request) ([]byte, time.Duration, error) {
	start := time.Now()
	response, err := client.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	received := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(received)
	received.Reset()
	_, err = received.ReadFrom(response.Body)
	elapsed := time.Since(start)
	body := bytes.Clone(received.Bytes())
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %w", request.URL, &StatusError{response.StatusCode, body})
	}
	return body, elapsed, err
}

// Call sends a request to the server, with an API key unless that is empty.
func (f *Installation) Call(ctx context.Context, method, path, key string, body []byte) ([]byte, time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, method, f.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	return Send(sharedClient, request)
}

// Get asks for something public.
func (f *Installation) Get(ctx context.Context, path string) ([]byte, time.Duration, error) {
	return f.Call(ctx, http.MethodGet, path, "", nil)
}

// Key makes an API key with the scope read or write.
func (f *Installation) Key(ctx context.Context, scope string, flags ...string) (string, error) {
	printed, err := f.Run(ctx, append([]string{"key", "create", "--scope", scope}, flags...)...)
	return printed.Output, err
}
