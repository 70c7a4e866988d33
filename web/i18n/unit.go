package i18n

import (
	"cmp"
	"regexp"
	"strings"

	"footfall/query"
)

// Counting returns the locale that speaks of a unit wherever a message speaks of users. The zero unit is users.
func (l *Locale) Counting(unit query.UnitName) *Locale {
	counting := *l
	counting.unit = unit
	return &counting
}

// UnitLabel names what is counted, in the plural, for a control or a heading.
func (l *Locale) UnitLabel(unit query.UnitName) string {
	if unit.Field == "" {
		return l.Counting(unit).T("Users")
	}
	return l.Counting(unit).reword("Users", l.messages["Users"], false)
}

// reword changes only Footfall's own messages, which all have a translation. Users' names for events and metrics pass
// through T too. "User" is the field of that name.
func (l *Locale) reword(english, translated string, isFormat bool) string {
	unit := l.unit
	if unit.Field == "" || Chinese.messages[english] == "" || english == "User" {
		return cmp.Or(translated, english)
	}
	if isFormat {
		unit.Singular, unit.Plural = strings.ReplaceAll(unit.Singular, "%", "%%"), strings.ReplaceAll(unit.Plural, "%", "%%")
	}
	if translated == "" {
		return unit.Reword(english)
	}
	return rewordChinese(translated, cmp.Or(l.messages[query.Capitalised(unit.Singular)], unit.Singular))
}

// chineseMentions has a * for the unit. Earlier pairs win.
var chineseMentions = strings.NewReplacer(
	"用户属性", "用户属性", "位用户", "个*", "用户", "*", "人均", "每个*的平均", "每人", "每个*", "同一人", "同一个*",
	"人数", "*数", "人群", "*", " 人", " 个*", "所有人", "所有*", "些人", "些*", "的人", "的*",
)

var (
	hanBeforeLatin = regexp.MustCompile(`(\p{Han})\*`)
	hanAfterLatin  = regexp.MustCompile(`\*(\p{Han})`)
	latin          = regexp.MustCompile(`^[ -~]+$`)
)

func rewordChinese(text, name string) string {
	if text == "人" { // after a count
		text = "位用户"
	} else if strings.Contains(text, "*") { // it explains a pattern or a formula, and mentions nobody
		return text
	}
	if text = chineseMentions.Replace(text); latin.MatchString(name) {
		text = hanAfterLatin.ReplaceAllString(hanBeforeLatin.ReplaceAllString(text, "$1 *"), "* $1")
	}
	return strings.ReplaceAll(text, "*", name)
}
