package web

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
)

const quoted = `("(?:[^"\\\n]|\\.)+")`

var messagePatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?:\{\{-? ?|\()t ` + quoted),
	regexp.MustCompile(`\.T\(` + quoted),
	regexp.MustCompile(`\b(?:Refuse|Show)\([\w.]+, ` + quoted + `[,)]`),
	regexp.MustCompile(`\b(?:Invalid\([\w."()\[\]]+, |problemf\(|c\.fail\()` + quoted + `[,)]`),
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
			messages = append(messages, views[r.Name].ChoiceLabel(param.Name, choice))
		}
	}
	for _, field := range r.FieldsFor(nil).Listed {
		messages = append(messages, field.Label)
	}
	return messages
}

func allMessages(t *testing.T) map[string][]string {
	sources := map[string][]string{}
	for _, pattern := range []string{"templates/*.html", "*.go", "../server/*.go", "../report/*.go", "../report/commerce/*.go"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			sources[path] = messagesIn(t, path)
		}
	}
	for _, r := range report.All() {
		sources["report "+r.Name] = append(messagesOf(r), sources["../report/"+r.Name+".go"]...)
	}
	for _, panel := range OverviewPanels {
		sources["overview panels"] = append(sources["overview panels"], panel.Title)
	}
	return sources
}

func TestEveryMessageHasItsChinese(t *testing.T) {
	for source, messages := range allMessages(t) {
		for _, message := range slices.Compact(slices.Sorted(slices.Values(messages))) {
			if message != "" && Chinese.messages[message] == "" {
				t.Errorf("%s: no Chinese for %q", source, message)
			}
		}
	}
}

func TestTranslationsTakeTheSameArguments(t *testing.T) {
	verb := regexp.MustCompile(`%(?:\[\d\])?[\d.]*([sdqvf])`)
	for message, chinese := range Chinese.messages {
		var args []any
		for _, match := range verb.FindAllStringSubmatch(message, -1) {
			args = append(args, map[string]any{"s": "x", "q": "x", "v": "x", "d": 1, "f": 1.0}[match[1]])
		}
		if args != nil && !strings.Contains(fmt.Sprintf(message, args...), "%!") {
			assert.NotContains(t, fmt.Sprintf(chinese, args...), "%!", message)
		}
	}
}
