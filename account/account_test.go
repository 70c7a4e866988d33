package account_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const password = "correct horse battery"

// fixture is an empty directory with a clock that stands still.
type fixture struct {
	*account.Directory
	t   *testing.T
	now time.Time
}

func open(t *testing.T) *fixture {
	s := storetest.Shared(t)
	require.NoError(t, s.Catalog.Exec(t.Context(), "TRUNCATE TABLE records"))
	f := &fixture{Directory: account.Open(s), t: t, now: time.Now()}
	f.Now = func() time.Time { return f.now }
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func (f *fixture) person(email string, admin bool) (*account.Account, account.Grant) {
	a := must(f.Create(f.t.Context(), email, "", admin))
	grant := must(f.accept(must(f.Reset(f.t.Context(), a.ID, ""))))
	return f.holder(grant), grant
}

func (f *fixture) accept(token string) (account.Grant, error) {
	return f.Accept(f.t.Context(), token, account.Details{Email: "first@example.com", Password: password})
}

func (f *fixture) holder(grant account.Grant) *account.Account {
	return must(f.BySession(f.t.Context(), grant.Session))
}

func (f *fixture) try(email, password, address, device string) error {
	return errorOf(f.SignIn(f.t.Context(), account.Attempt{Email: email, Password: password, Address: address, Device: device}))
}

func TestOnlyTheNewestSetupLinkWorksAndOnlyOnce(t *testing.T) {
	f, ctx := open(t), t.Context()
	older, newer := must(f.SetupToken(ctx)), must(f.SetupToken(ctx))
	assert.ErrorIs(t, errorOf(f.accept(older)), account.ErrLink)
	assert.ErrorIs(t, errorOf(f.Accept(ctx, newer, account.Details{Email: "a@example.com", Password: "short"})), account.ErrShortPassword)
	assert.ErrorIs(t, errorOf(f.Accept(ctx, newer, account.Details{Email: "nobody", Password: password})), account.ErrEmail)

	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			_, _ = f.Accept(ctx, newer, account.Details{Email: rand.Text() + "@example.com", Password: password})
		})
	}
	all.Wait()
	accounts := must(f.List(ctx))
	require.Len(t, accounts, 1)
	assert.True(t, accounts[0].Admin)
	assert.Empty(t, must(f.SetupToken(ctx)))
}

func TestTheSetupLinkEndsOnceThereIsAnAdministrator(t *testing.T) {
	f := open(t)
	token := must(f.SetupToken(t.Context()))
	f.person("ann@example.com", true)
	assert.ErrorIs(t, errorOf(f.accept(token)), account.ErrLink)
}

func TestNoSecretIsStoredAsItIs(t *testing.T) {
	f := open(t)
	_, grant := f.person("ann@example.com", true)
	token := must(f.Invite(t.Context(), account.Link{Email: "bob@example.com"}))
	var stored string
	require.NoError(t, storetest.Shared(t).Catalog.Scan(t.Context(), "SELECT arrayStringConcat(groupArray(key || body)) FROM records", nil, &stored))
	assert.Contains(t, stored, "$argon2id$v=19$m=19456,t=2,p=1$")
	for _, secret := range []string{password, grant.Session, grant.Device, token} {
		assert.NotContains(t, stored, secret)
	}
}

func TestThrottlingTreatsUnknownAccountsAlikeAndSparesTheOwner(t *testing.T) {
	f := open(t)
	_, grant := f.person("ann@example.com", false)
	for _, email := range []string{"ann@example.com", "nobody@example.com"} {
		for i := range 10 {
			assert.ErrorIs(t, f.try(email, "wrong", fmt.Sprint("192.0.2.", i), ""), account.ErrCredentials)
		}
		assert.ErrorIs(t, f.try(strings.ToUpper(email), password, "192.0.2.99", "invented"), account.ErrThrottled)
	}
	assert.NoError(t, f.try(" Ann@Example.com", password, "192.0.2.99", grant.Device))
	f.now = f.now.Add(time.Minute)
	assert.NoError(t, f.try("ann@example.com", password, "192.0.2.99", ""))
}

func TestOneNetworkGetsThirtyTriesHoweverFast(t *testing.T) {
	f := open(t)
	var checked atomic.Int32
	var all sync.WaitGroup
	for i := range 40 {
		all.Go(func() {
			if errors.Is(f.try(fmt.Sprint(i, "@example.com"), "wrong", fmt.Sprint("2001:db8::", i), ""), account.ErrCredentials) {
				checked.Add(1)
			}
		})
	}
	all.Wait()
	assert.EqualValues(t, 30, checked.Load())
	assert.ErrorIs(t, f.try("ann@example.com", "wrong", "2001:db8:1::1", ""), account.ErrCredentials)
}

func TestSessionsEnd(t *testing.T) {
	f, ctx := open(t), t.Context()
	ann, first := f.person("ann@example.com", false)
	assert.ErrorIs(t, errorOf(f.ChangePassword(ctx, ann, "wrong", "another long password")), account.ErrOldPassword)
	second := must(f.ChangePassword(ctx, ann, password, "another long password"))
	assert.Nil(t, f.holder(first))
	assert.ErrorIs(t, f.try(ann.Email, password, "", ""), account.ErrCredentials)

	third := must(f.StartSession(ctx, ann.ID))
	require.NoError(t, f.SignOut(ctx, ann.ID, third.Session))
	assert.Nil(t, f.holder(third))
	assert.NotNil(t, f.holder(second))
	f.now = f.now.Add(account.SessionLife)
	assert.Nil(t, f.holder(second))
}

func TestAResetByAnotherProcessHoldsWithinSeconds(t *testing.T) {
	f := open(t)
	ann, grant := f.person("ann@example.com", false)
	must(account.Open(storetest.Shared(t)).Reset(t.Context(), ann.ID, ""))
	assert.Eventually(t, func() bool { return f.holder(grant) == nil }, 10*time.Second, 50*time.Millisecond)
	for _, old := range []string{password, ""} {
		assert.ErrorIs(t, f.try(ann.Email, old, "", grant.Device), account.ErrCredentials)
	}
}

func TestTheLastAdministratorStays(t *testing.T) {
	f, ctx := open(t), t.Context()
	ann, _ := f.person("ann@example.com", true)
	bob, grant := f.person("bob@example.com", true)
	require.NoError(t, f.Remove(ctx, bob.ID))
	assert.Nil(t, f.holder(grant))
	assert.ErrorIs(t, f.Remove(ctx, ann.ID), account.ErrLastAdmin)
	assert.ErrorIs(t, f.SetAdmin(ctx, ann.ID, false), account.ErrLastAdmin)
}

func TestInvitationsEnd(t *testing.T) {
	f, ctx := open(t), t.Context()
	ann, _ := f.person("ann@example.com", false)
	require.NoError(t, f.SetRole(ctx, ann.ID, "shop", account.Admin))
	invite := func() string {
		return must(f.Invite(ctx, account.Link{Email: "bob@example.com", Project: "shop", Role: account.Editor, By: ann.ID}))
	}
	token := invite()
	id := must(f.Invitations(ctx, "shop"))[0].ID
	require.NoError(t, f.Withdraw(ctx, "blog", id))
	assert.NoError(t, errorOf(f.Offer(ctx, token)), "another project cannot withdraw it")
	require.NoError(t, f.Withdraw(ctx, "shop", id))
	assert.ErrorIs(t, errorOf(f.accept(token)), account.ErrLink)

	token, f.now = invite(), f.now.Add(7*24*time.Hour)
	assert.ErrorIs(t, errorOf(f.accept(token)), account.ErrLink)

	token = invite()
	require.NoError(t, f.SetRole(ctx, ann.ID, "shop", account.Editor))
	assert.ErrorIs(t, errorOf(f.accept(token)), account.ErrLink, "its maker has lost the right")
}

func TestAProjectsAdministratorCannotClaimAnAddress(t *testing.T) {
	f, ctx := open(t), t.Context()
	ann, _ := f.person("ann@example.com", false)
	require.NoError(t, f.SetRole(ctx, ann.ID, "shop", account.Admin))
	claimed := must(f.accept(must(f.Invite(ctx, account.Link{Email: "Bob@example.com", Project: "shop", Role: account.Viewer, By: ann.ID}))))

	token := must(f.Invite(ctx, account.Link{Email: "bob@example.com", Project: "blog", Role: account.Editor}))
	assert.Equal(t, map[string]account.Role{"shop": account.Viewer}, f.holder(claimed).Roles, "a role needs the link")
	assert.ErrorIs(t, errorOf(f.accept(token)), account.ErrTaken, "the link opens no account")
	assert.ErrorIs(t, f.Join(ctx, token, ann.ID), account.ErrLink)

	bob := must(f.SignInAs(ctx, account.Identity{Issuer: "id", Subject: "1", Email: "bob@example.com", Verified: true}))
	assert.Equal(t, map[string]account.Role{"shop": account.Viewer, "blog": account.Editor}, f.holder(bob).Roles)
	assert.Nil(t, f.holder(claimed))
	assert.ErrorIs(t, f.try("bob@example.com", password, "", ""), account.ErrCredentials)
}
