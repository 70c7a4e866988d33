// Package i18n translates the pages, and writes numbers and dates in the reader's language.
package i18n

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"

	"footfall/query"

	"golang.org/x/text/language"
)

//go:embed locales
var files embed.FS

// Locale is one language of the pages. English text is the key to every message.
type Locale struct {
	// Tag is the language's code, and Name what it calls itself.
	Tag, Name string
	messages  map[string]string
	// unit takes the place of users in messages.
	unit query.UnitName
}

// The languages.
var (
	English = &Locale{Tag: "en", Name: "English"}
	Chinese = &Locale{Tag: "zh-Hans", Name: "简体中文", messages: readMessages("zh")}
	Locales = []*Locale{English, Chinese}

	matcher = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese})
)

func readMessages(folder string) map[string]string {
	messages := map[string]string{}
	areas, _ := fs.Glob(files, "locales/"+folder+"/*.json")
	for _, area := range areas {
		content, _ := files.ReadFile(area)
		if err := json.Unmarshal(content, &messages); err != nil {
			panic(area + ": " + err.Error())
		}
	}
	return messages
}

// T translates a message, and fills in its arguments as fmt does. A report's complaint among them is translated too.
func (l *Locale) T(message string, args ...any) string {
	message = l.reword(message, l.messages[message], len(args) > 0)
	if len(args) == 0 {
		return message
	}
	filled := slices.Clone(args)
	for i, arg := range args {
		switch fault := arg.(type) {
		case query.Problem:
			filled[i] = l.Counting(query.UnitName{}).T(fault.Format, fault.Args...) // it may name a parameter's value
		case *query.ParamError:
			filled[i] = l.T("%s: %v", fault.Param, fault.Problem)
		}
	}
	return fmt.Sprintf(message, filled...)
}

// FieldLabel translates the label of a field or column, unless it is the user's own name for a property.
func (l *Locale) FieldLabel(name, label string) string {
	if strings.Contains(name, ".") {
		return label
	}
	return l.T(label)
}

// Messages yields each English message with its translation.
func (l *Locale) Messages() iter.Seq2[string, string] { return maps.All(l.messages) }

// Match returns the first of some preferred languages that the pages have.
func Match(preferences ...string) *Locale {
	_, index := language.MatchStrings(matcher, preferences...)
	return Locales[index]
}
