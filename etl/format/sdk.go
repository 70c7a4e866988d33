package format

import (
	"slices"
	"strings"

	"footfall/store/schema"
)

// MaxSDKDepth is how deeply the JSON of an SDK may nest.
const MaxSDKDepth = 300

// vocabulary says what the keys of an object in an SDK's call are taken for.
type vocabulary struct{ bind func(name string) binding }

// The vocabularies of a user's properties.
var (
	traits     = traitVocabulary(trait, nil)
	traitsOnce = traitVocabulary(traitOnce, nil)
)

// traitVocabulary leaves out what SDKs add by themselves, whose names begin with a dollar, and those that
// are internal.
func traitVocabulary(target field, internal func(name string) bool) *vocabulary {
	return &vocabulary{func(name string) binding {
		if name == "" || name[0] == '$' || internal != nil && internal(name) {
			return binding{claim: claim{field: ignored}}
		}
		return binding{name: name, claim: claim{field: target}, sdk: true}
	}}
}

// propertyVocabulary is for an event's properties. It has an SDK's own names for fields, or for "url", beside
// those that all SDKs share, and leaves out the names that are internal. A name that begins with a dollar is used
// up by its field. The others stay properties too, where their authors will look for them.
func propertyVocabulary(own map[string]string, internal func(name string) bool) *vocabulary {
	claims := sharedSDKClaims()
	for name, target := range own {
		if claims[name] = (claim{fieldNamed(target), byName}); target == "url" {
			claims[name] = claim{urlField, byName}
		}
	}
	return &vocabulary{func(name string) binding {
		b := binding{name: name, claim: claim{field: property}, sdk: true}
		if c, found := claims[name]; found {
			b.claim, b.kept = c, name[0] != '$'
		} else if name == "" || internal != nil && internal(name) {
			b.field = ignored
		}
		return b
	}}
}

func sharedSDKClaims() map[string]claim {
	claims := map[string]claim{
		"utm_source": {fieldNamed("channel"), byName}, "app_version": {fieldNamed("version"), byName},
	}
	// Each entry begins with a field, and goes on with its aliases by rank.
	entries := []string{"page", "referrer", "item " + itemAliases, "value amount revenue total price"}
	for _, entry := range slices.Concat(entries, schema.Dimensions) {
		names := strings.Fields(entry)
		for place, name := range names {
			claims[name] = claim{fieldNamed(names[0]), byName - place}
		}
	}
	return claims
}
