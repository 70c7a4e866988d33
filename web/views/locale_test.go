package views

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/web/i18n"
)

const quoted = `("(?:[^"\\\n]|\\.)+")`

var messagePatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?:\{\{-? ?|\()(?:t|[$\w.]*\.T) ` + quoted),
	regexp.MustCompile(`\.T\(` + quoted),
	regexp.MustCompile(`\b(?:Refuse|Show)\([\w.]+, ` + quoted + `[,)]`),
	regexp.MustCompile(`\b(?:Invalid\([\w."()\[\]]+, |[pP]roblemf\(|c\.fail\()` + quoted + `[,)]`),
	regexp.MustCompile(`\b(?:Title|Label|Help|Null|Empty|Summary|Description): +` + quoted + `[,}]`),
}

func messagesIn(t *testing.T, path string) (messages []string) {
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, pattern := range messagePatterns {
		for _, match := range pattern.FindAllSubmatch(source, -1) {
			message, err := strconv.Unquote(string(match[1]))
			require.NoError(t, err)
			messages = append(messages, message)
		}
	}
	return messages
}

func messagesOf(r *report.Report) []string {
	messages := []string{r.Title, r.Summary}
	for _, param := range r.Params {
		messages = append(messages, param.Label, param.Help)
		for _, choice := range param.Choices {
			messages = append(messages, All()[r.Name].ChoiceLabel(param.Name, choice))
		}
	}
	for _, field := range r.FieldsFor(nil).Listed {
		messages = append(messages, field.Label)
	}
	return messages
}

func allMessages(t *testing.T) map[string][]string {
	sources := map[string][]string{}
	for _, folder := range []string{"web", "server", "report", "query", "lookups", "etl/lookupfile", "store/lookup"} {
		require.NoError(t, filepath.WalkDir(filepath.Join("..", "..", folder), func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".html") || strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				sources[path] = messagesIn(t, path)
			}
			if strings.HasSuffix(path, "output") { // downloads are in English
				return fs.SkipDir
			}
			return err
		}))
	}
	for _, r := range reports.All() {
		sources["report "+r.Name] = messagesOf(r)
	}
	for _, operator := range query.Operators {
		sources["operators"] = append(sources["operators"], operator.Label)
	}
	for _, panel := range overviewPanels {
		sources["overview panels"] = append(sources["overview panels"], panel.title)
	}
	return sources
}

func TestEveryMessageHasItsChinese(t *testing.T) {
	chinese := maps.Collect(i18n.Chinese.Messages())
	for source, messages := range allMessages(t) {
		for _, message := range slices.Compact(slices.Sorted(slices.Values(messages))) {
			if message != "" && chinese[message] == "" {
				t.Errorf("%s: no Chinese for %q", source, message)
			}
		}
	}
}
