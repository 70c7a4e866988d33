package account_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
)

func TestARequestedResetChangesNothingUntilItIsUsed(t *testing.T) {
	f, ctx := open(t), t.Context()
	ann := must(f.Create(ctx, "ann@example.com", "", false))
	request := func(email string) string {
		_, token, err := f.RequestReset(ctx, email)
		require.NoError(t, err)
		return token
	}
	works := func(token string) bool {
		_, err := f.Offer(ctx, token)
		return err == nil
	}
	assert.Empty(t, request("nobody@example.com"))

	given, requested := must(f.Reset(ctx, ann.ID, "")), request("ANN@example.com")
	assert.True(t, works(given), "a stranger cannot end an administrator's link")
	grant := must(f.Accept(ctx, given, account.Details{Password: password}))
	assert.False(t, works(requested), "choosing a password ends the other links")

	requested = request("ann@example.com")
	assert.NotNil(t, must(f.BySession(ctx, grant.Session)))
	must(f.ChangePassword(ctx, must(f.Find(ctx, ann.Email)), password, password+"!"))
	assert.False(t, works(requested))

	requested = request("ann@example.com")
	assert.Empty(t, request("ann@example.com"), "three at once are enough")
	assert.True(t, works(requested))
	f.now = f.now.Add(time.Hour)
	assert.False(t, works(requested))
	assert.True(t, works(request("ann@example.com")))
}
