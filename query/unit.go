package query

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"footfall/store/schema"
)

// CountsUsers is false where a question counts the values of a field in their place.
func (q Query) CountsUsers() bool { return q.Unit.Name == "" }

// UnitName is what the values of a field are called where they are counted. The zero value stands for users.
type UnitName struct {
	Field    string `json:"field"`
	Singular string `json:"singular"`
	Plural   string `json:"plural"`
}

// UnitNames are the units that a project has named.
type UnitNames []UnitName

// Has reports whether a field has an entry.
func (names UnitNames) Has(field string) bool {
	return slices.ContainsFunc(names, func(name UnitName) bool { return name.Field == field })
}

// Declares reports whether a field is known to hold units: it has an entry, or holds the groups of an SDK.
func (names UnitNames) Declares(field string) bool {
	return names.Has(field) || strings.HasPrefix(field, PropertyPrefix+schema.GroupPrefix) ||
		strings.HasPrefix(field, UserPropertyPrefix+schema.GroupPrefix)
}

// Of returns the names of a unit, which without an entry follow from its field: prop.team_id counts teams.
func (names UnitNames) Of(field string) UnitName {
	if field == "" || field == Users.Name {
		return UnitName{}
	}
	for _, name := range names {
		if name.Field == field {
			return name
		}
	}
	singular := field[strings.LastIndex(field, ".")+1:]
	if words := strings.Trim(idSuffix.ReplaceAllString(singular, "$1"), "$_ "); words != "" {
		singular = strings.ReplaceAll(words, "_", " ")
	}
	if field == Sessions.Name {
		singular = "session"
	}
	return UnitName{Field: field, Singular: singular, Plural: PluralOf(singular)}
}

var (
	idSuffix      = regexp.MustCompile(`(?:(?i:[_ -](?:id|uuid|key))|([a-z])I[Dd])$`)
	endsInHiss    = regexp.MustCompile(`(s|x|ch|sh)$`)
	endsInY       = regexp.MustCompile(`[^aeou]y$`)
	endsInLetter  = regexp.MustCompile(`[A-Za-z]$`)
	beginsInVowel = regexp.MustCompile(`(?i)^([aeio]|u[^sn])`)
)

// PluralOf forms the regular English plural.
func PluralOf(noun string) string {
	switch {
	case !endsInLetter.MatchString(noun):
		return noun
	case endsInHiss.MatchString(noun):
		return noun + "es"
	case endsInY.MatchString(noun):
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}

// mention finds users in English text, with the words around them that have to change too.
var mention = regexp.MustCompile(`\b([Aa] )?([Uu]sers?|[Pp]eople|person)\b( whom?\b| propert|\.[A-Z])?`)

// pronouns turns the words that only suit people into mentions. Earlier pairs win.
var pronouns = strings.NewReplacer(
	"Everyone else", "All other users", "everyone else", "all other users", "everyone counts", "every user counts",
	"all for everyone", "all for everyone", "Everyone", "All users", "everyone", "all users", "those who ", "users who ",
	"Nobody", "No user", "nobody", "no user", "Someone", "A user",
)

// Reword puts the unit in the place of users in one of Footfall's own English texts: "Active workspaces".
func (n UnitName) Reword(text string) string {
	if n.Field == "" {
		return text
	}
	return mention.ReplaceAllStringFunc(pronouns.Replace(text), func(found string) string {
		parts := mention.FindStringSubmatch(found)
		article, word, after, noun := parts[1], parts[2], parts[3], n.Singular
		if after != "" && !strings.HasPrefix(after, " who") { // user properties stay the users'
			return found
		}
		if after != "" {
			after = " that"
		}
		if strings.HasSuffix(word, "sers") || strings.HasSuffix(word, "eople") {
			noun = n.Plural
		}
		if article != "" && beginsInVowel.MatchString(noun) {
			article = article[:1] + "n "
		}
		if unicode.IsUpper(rune(word[0])) {
			noun = Capitalised(noun)
		}
		return article + noun + after
	})
}

// Capitalised begins a text with a capital letter.
func Capitalised(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}
