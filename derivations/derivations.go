// Package derivations lists the jobs that follow every project's events.
package derivations

import (
	"footfall/etl"
	"footfall/etl/shop"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/identity"
	"footfall/store/privacy"
	"footfall/store/property"
)

// All is the list to open a store with. Each derivation comes after those whose results it reads.
func All() store.Derivations {
	return store.Derivations{
		privacy.Derivation,
		etl.Derivation,
		shop.ExportsDerivation,
		identity.Derivation,
		identity.TraitsDerivation,
		derive.FoldDerivation,
		derive.SessionsDerivation,
		property.Derivation,
		shop.Derivation,
	}
}
