package migrations_test

import (
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/migrations"
)

func names(t *testing.T, folder string) []string {
	t.Helper()
	paths, err := filepath.Glob(folder + "/*.sql")
	if err != nil {
		t.Fatal(err)
	}
	for i, path := range paths {
		paths[i] = filepath.Base(path)
	}
	return paths
}

func TestNodesStartingTogetherApplyEachMigrationOnce(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		if migrations.Current(t.Context(), database.Open(t)) {
			t.Error("an empty database counts as current")
		}
		applied := make([][]string, 3)
		var nodes errgroup.Group
		for i := range applied {
			db := database.Open(t)
			nodes.Go(func() (err error) {
				applied[i], err = migrations.Apply(t.Context(), db)
				return err
			})
		}
		if err := nodes.Wait(); err != nil {
			t.Fatal(err)
		}
		// Both engines have the same files, so one folder stands for either.
		if got, want := slices.Concat(applied...), names(t, "mysql"); !slices.Equal(got, want) {
			t.Errorf("applied %q, want %q", got, want)
		}
	})
}

func TestADatabaseFromALaterVersionIsLeftAlone(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Migrated(t)
		testbed.Exec(t, db, "INSERT INTO schedulerd_version (version_id, is_applied) VALUES (99999, 1)")
		if applied, err := migrations.Apply(t.Context(), db); err != nil || len(applied) > 0 {
			t.Errorf("applied %q, %v", applied, err)
		}
	})
}
