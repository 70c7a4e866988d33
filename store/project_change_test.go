package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/rebuild"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

func databasesLike(t *testing.T, beside *store.Project, name string) string {
	return sample.Text(t, beside, "SELECT count() FROM system.databases WHERE name = '"+name+"'")
}

func TestAnotherTimezoneGivesWhatALoadInItGives(t *testing.T) {
	ctx, old, fresh := t.Context(), storetest.Project(t, "UTC"), storetest.Project(t, "America/St_Johns")
	for _, project := range []*store.Project{old, fresh} {
		sample.Events(t, project)
		sample.Shop(t, project)
	}
	require.ErrorIs(t, rebuild.InTimezone(ctx, old, "Mars"), store.ErrTimezone)
	require.NoError(t, rebuild.InTimezone(ctx, old, "America/St_Johns"))
	moved, err := old.Store.Project(ctx, old.Name)
	require.NoError(t, err)
	assert.Zero(t, sample.Events(t, moved).Events)
	for _, sql := range []string{
		"SELECT * EXCEPT (batch, source) FROM events", "SELECT * FROM first_events FINAL", "SELECT * FROM day_masks FINAL",
		"SELECT * EXCEPT build FROM user_hours", "SELECT * EXCEPT (build, is_opening) FROM events_by_name",
		"SELECT * EXCEPT build FROM sessions", "SELECT * FROM line_facts", "SELECT * FROM action_facts",
	} {
		assert.Equal(t, sample.Text(t, fresh, sql), sample.Text(t, moved, sql), sql)
	}
	assert.Equal(t, "(0)", databasesLike(t, fresh, old.Database))
	require.ErrorIs(t, old.Write(ctx, nil), store.ErrMoved)
}

func TestDeletingAProjectLeavesNothing(t *testing.T) {
	ctx, project, other := t.Context(), storetest.Project(t, "UTC"), storetest.Project(t, "UTC")
	s, spool := project.Store, filepath.Join(project.Store.Config.Data, "spool", project.Name)
	secret, err := project.Keys().Create(ctx, catalog.WriteScope, "")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(spool, 0o700))
	// What a crash leaves: the mark of a database that is in use, which must survive it.
	marks := filepath.Join(s.Config.Data, "scratch", s.Catalog.Name())
	require.NoError(t, os.MkdirAll(marks, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(marks, other.Database), nil, 0o600))

	require.NoError(t, project.Delete(ctx))
	_, err = s.Project(ctx, project.Name)
	require.ErrorIs(t, err, catalog.ErrNotFound)
	_, err = catalog.NewKeyring(s.Catalog).Find(secret)
	require.ErrorIs(t, err, catalog.ErrUnknownKey)
	assert.NoDirExists(t, spool)
	assert.Equal(t, "(0)", databasesLike(t, other, project.Database))
	assert.Equal(t, "(1)", databasesLike(t, other, other.Database))
}
