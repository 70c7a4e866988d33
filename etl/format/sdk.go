package format

import (
	"slices"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// MaxSDKDepth is how deeply the JSON of an SDK may nest.
const MaxSDKDepth = 300

// Vocabulary says what the keys of an object in an SDK's call are taken for.
type Vocabulary struct{ bind func(name string) binding }

// The vocabularies of a user's properties.
var (
	Traits     = traitVocabulary(trait)
	TraitsOnce = traitVocabulary(traitOnce)
)

// traitVocabulary leaves out what SDKs add by themselves, whose names begin with a dollar.
func traitVocabulary(target field) *Vocabulary {
	return &Vocabulary{func(name string) binding {
		if name == "" || name[0] == '$' {
			return binding{claim: claim{field: ignored}}
		}
		return binding{name: name, claim: claim{field: target}, sdk: true}
	}}
}

// Properties is the vocabulary of an event's properties. It has an SDK's own names for fields, or for "url", beside
// those that all SDKs share, and leaves out the names that are internal. A name that begins with a dollar is used
// up by its field. The others stay properties too, where their authors will look for them.
func Properties(own map[string]string, internal func(name string) bool) *Vocabulary {
	claims := sharedSDKClaims()
	for name, target := range own {
		if claims[name] = (claim{fieldNamed(target), byName}); target == "url" {
			claims[name] = claim{urlField, byName}
		}
	}
	return &Vocabulary{func(name string) binding {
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

// StartCall begins the event of an SDK's call, to be filled by ReadObject and then FillFields.
// It is valid until the parser's next event.
func (p *Parser) StartCall() *Event {
	p.events = p.events[:0]
	p.startRow()
	return p.row.event
}

// ReadObject takes an object's values for what a vocabulary says. It passes over anything but an object.
func (p *Parser) ReadObject(object jsontree.Tree, vocabulary *Vocabulary) error {
	if !object.Is(jsontree.Object) {
		return nil
	}
	if p.sdkKeys[vocabulary] == nil {
		p.sdkKeys[vocabulary] = &keyCache{bind: vocabulary.bind}
	}
	return p.row.flatten(&p.sdkJSON, object.Text(), p.sdkKeys[vocabulary])
}
