package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/store/catalog"
	"footfall/store/storetest"
)

func TestKeysWorkAtOnceAreStoredHashedAndCanBeRevoked(t *testing.T) {
	project := storetest.Project(t, "UTC")
	ring := catalog.NewKeyring(project.Store.Catalog)
	_, err := ring.Find("ffw_nobodyevermadethiskey")
	require.ErrorIs(t, err, catalog.ErrUnknownKey)

	secret, err := project.Keys().Create(t.Context(), catalog.WriteScope, "website")
	require.NoError(t, err)
	key, err := ring.Find(secret)
	require.NoError(t, err)
	require.Equal(t, []any{project.Name, catalog.WriteScope, "website"}, []any{key.Project, key.Scope, key.Label})
	_, err = ring.Find(key.ID + "x")
	require.ErrorIs(t, err, catalog.ErrUnknownKey)

	var stored string
	require.NoError(t, project.Store.Catalog.Scan(t.Context(), "SELECT toString(groupArray((key, body))) FROM records", nil, &stored))
	require.Contains(t, stored, key.ID)
	require.NotContains(t, stored, secret)

	require.NoError(t, project.Keys().Revoke(t.Context(), key.ID))
	require.ErrorIs(t, project.Keys().Revoke(t.Context(), key.ID), catalog.ErrNotFound)
	require.Eventually(t, func() bool {
		_, err = ring.Find(secret)
		return err != nil
	}, 10*time.Second, 20*time.Millisecond)
	require.ErrorIs(t, err, catalog.ErrUnknownKey)
}
