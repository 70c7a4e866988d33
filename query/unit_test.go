package query_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/query"
)

func TestUnitsAreNamedAfterTheirFields(t *testing.T) {
	named := query.UnitNames{{Field: "prop.org", Singular: "club", Plural: "clubs"}}
	for field, want := range map[string]string{
		"user": "", "prop.org": "clubs", "prop.team_id": "teams", "prop.group.company": "companies", "visit": "sessions",
		"prop.storeId": "stores", "prop.grid": "grids", "prop.branch": "branches", "prop.公司": "公司", "id": "ids",
	} {
		assert.Equal(t, want, named.Of(field).Plural, field)
	}
}

func TestRewordingLeavesUserPropertiesAlone(t *testing.T) {
	account := query.UnitNames{}.Of("account")
	for text, want := range map[string]string{
		"Active users": "Active accounts", "Users who came back": "Accounts that came back",
		"A user's first event, or a user property": "An account's first event, or a user property",
		"Users whose user.NAME is set":             "Accounts whose user.NAME is set", "People: %s": "Accounts: %s",
	} {
		assert.Equal(t, want, account.Reword(text))
		assert.Equal(t, text, query.UnitName{}.Reword(text))
	}
}
