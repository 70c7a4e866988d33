package server

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store/clickhouse"
	"footfall/store/storetest"
)

func TestAFaultThatMayPassAsksTheCallerToTryAgain(t *testing.T) {
	t.Parallel()
	s, err := New(storetest.Shared(t))
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	for fault, cause := range map[error]string{syscall.ECONNRESET: "not answering", io.EOF: "not answering", clickhouse.ErrDiskFull: "disk is full"} {
		answer := httptest.NewRecorder()
		request, _ := gin.CreateTestContext(answer)
		request.Request = httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/", nil)
		fail(&Call{Context: request, Store: s.Store, site: s.site}, fmt.Errorf("confidential: %w", fault))
		assert.Equal(t, http.StatusServiceUnavailable, answer.Code)
		assert.Equal(t, "5", answer.Header().Get("Retry-After"))
		assert.Contains(t, answer.Body.String(), cause)
		assert.NotContains(t, answer.Body.String(), "confidential")
	}
}
