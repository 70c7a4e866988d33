package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/engine"
	"footfall/store/storetest"
)

func TestAQueryThatCannotFinishSaysWhy(t *testing.T) {
	t.Parallel()
	data := storetest.Data(t)
	installation := storetest.Open(t, data)
	project, err := installation.CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC", Public: true})
	require.NoError(t, err)
	storetest.Insert(t, project, threeDays()...)
	s := servertest.StartAsVisitor(t, installation)
	expect := func(ctx context.Context, status int, cause string) {
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, "/api/v1/projects/shop/reports/trends?by=page", nil))
		assert.Equal(t, status, answer.Code)
		assert.Contains(t, answer.Body.String(), cause)
		assert.NotContains(t, answer.Body.String(), data)
	}

	expect(clickhouse.WithSettings(t.Context(), clickhouse.Settings{"max_memory_usage": 1, "max_untracked_memory": 0}), http.StatusUnprocessableEntity, "too much memory")

	installation.Config.ClickHouse.QueryTimeout.Duration = time.Nanosecond
	expect(t.Context(), http.StatusGatewayTimeout, "ran out of time")
	installation.Config.ClickHouse.QueryTimeout.Duration = time.Minute
	expect(t.Context(), http.StatusOK, "rows")
}

func TestAnEngineThatCannotStartAgainGives503(t *testing.T) {
	data := storetest.Data(t)
	installation := storetest.Open(t, data)
	_, err := installation.CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC", Public: true})
	require.NoError(t, err)
	s := servertest.StartAsVisitor(t, installation)
	library := os.Getenv(engine.LibraryVariable)
	t.Setenv(engine.LibraryVariable, filepath.Join(data, "missing.so"))
	storetest.KillEngine(t, data)

	for _, path := range []string{"/p/shop", "/api/v1/projects/shop/reports/active"} {
		answer := s.Do(http.MethodGet, path, "")
		assert.Equal(t, http.StatusServiceUnavailable, answer.Status, path)
		assert.Contains(t, answer.Body, "The database is down.")
		assert.NotContains(t, answer.Body, data)
	}
	t.Setenv(engine.LibraryVariable, library)
	assert.Equal(t, http.StatusOK, s.Do(http.MethodGet, "/p/shop", "").Status)
}

func TestABadParameterIsExplainedInTheReadersLanguage(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	for path, cause := range map[string]string{
		"/active?from=2025-06-02&to=2025-06-01": "from：2025-06-02 晚于结束日期 2025-06-01",
		"/active?from=June":                     "from：&#34;June&#34; 不是有效日期",
		"/trends?filter=value:gt:many":          "value：&#34;many&#34; 不是数字",
		"/trends?filter=page:matches:(a":        "不是有效的正则表达式：缺少 )",
		"/active?filter=segment:eq:100%25s":     "没有名为 &#34;100%s&#34; 的分群",
		"/people?of=active&query=days%3D0":      "query：days：&#34;0&#34; 不是 1 到",
	} {
		assert.Contains(t, s.Do(http.MethodGet, "/p/{project}"+path, "", "Accept-Language", "zh").Body, cause)
	}
}
