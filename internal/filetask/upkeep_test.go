package filetask_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/filestore"
	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/testbed"
)

func TestKeepFilesRemovesOnlyWhatNoTaskNeeds(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, products).start()
		old, shared, fresh := c.do(upload("notes", notes(1))), c.do(upload("notes", notes(1))), c.do(upload("notes", notes(1)))
		c.stop()
		waiting := c.submit(upload("notes", notes(1)))
		testbed.Exec(t, c.db, "INSERT INTO file_task (task_id, user_id, task_type, business_type, url) VALUES ('again', '7', 'import', 'notes', ?)", shared.URL)
		testbed.Exec(t, c.db, "UPDATE file_task SET modified_time = '2001-01-01 00:00:00.000' WHERE task_id IN (?, ?, ?)", old.TaskID, shared.TaskID, waiting)
		for _, key := range []string{"tasks/old-stray", "app/its-own"} {
			c.must(c.options.Files.Put(t.Context(), key, strings.NewReader("1")))
		}
		c.must(filepath.WalkDir(c.options.Files.String(), func(path string, _ os.DirEntry, _ error) error {
			return os.Chtimes(path, time.Time{}, time.Unix(1, 0)) //nolint:gosec // the test's own folder
		}))
		c.must(c.options.Files.Put(t.Context(), "tasks/new-stray", strings.NewReader("1")))

		c.must(c.Expire(t.Context()))
		if n := c.storedFiles(); n != 9 {
			t.Errorf("without keep_files, %d of 9 files are left", n)
		}
		c.configure(products + "keep_files: 1h")
		c.must(c.Expire(t.Context()))
		for key, kept := range map[string]bool{
			old.URL: false, old.ResultURL: false, shared.ResultURL: false, "tasks/old-stray": false,
			shared.URL: true, fresh.URL: true, fresh.ResultURL: true, "tasks/new-stray": true, "app/its-own": true,
		} {
			if _, err := os.Stat(filepath.Join(c.options.Files.String(), key)); (err == nil) != kept {
				t.Errorf("%s: %v", key, err)
			}
		}
		if _, err := c.Result(t.Context(), old.TaskID); !errors.Is(err, filetask.ErrExpired) {
			t.Errorf("an expired result: %v", err)
		}
		c.wantEnding(c.start().awaitEnd(waiting), completed, "1 imported")
	})
}

func TestAFileThatCannotBeRemovedKeepsNoOther(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), "keep_files: 1h")
	for i, key := range []string{"app", "app/1.csv"} { // the first is a folder
		testbed.Exec(t, c.db, `INSERT INTO file_task (task_id, user_id, task_type, business_type, task_status, url, modified_time)
			VALUES (?, '7', 'import', 'notes', 'fail', ?, '2001-01-01 00:00:00.000')`, i, key)
	}
	c.must(c.options.Files.Put(t.Context(), "app/1.csv", strings.NewReader("1")))
	if err := c.Expire(t.Context()); err == nil || !strings.Contains(err.Error(), "delete app:") {
		t.Errorf("got %v", err)
	}
	c.wantRows("SELECT expired FROM file_task ORDER BY id", "0", "1")
}

func TestCheckFindsWhatWouldFailLater(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, `
imports:
  column: {table: note, columns: {a: n, b: bdoy}}
  constant: {table: note, set: {n: many}}
  good: {table: note, set: {body: ":user_id"}}
  key: {table: note, key: [nn]}
  set: {table: note, set: {bdoy: a}}
  table: {table: nothing}
exports:
  good: {query: "SELECT n FROM note WHERE body = :user_id LIMIT :top", params: {top: {default: 1}}}
  query: {query: SELECT bdoy FROM note}`)
		var got []string
		for _, err := range c.Check(t.Context()) {
			where, _, _ := strings.Cut(err.Error(), ":")
			got = append(got, where)
		}
		if want := "[imports.column imports.constant imports.key imports.set imports.table exports.query]"; fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	})
}

func TestCheckNamesANodeWithAStoreOfItsOwn(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	c.must(c.Announce(t.Context(), c.owner))
	c.must(errors.Join(c.Check(t.Context())...))

	var err error
	c.options.Files, err = filestore.Open(t.TempDir())
	c.must(err)
	c.configure(products)
	want := "is not shared with node " + testbed.Value[string](t, c.db, "SELECT id FROM node")
	if err := errors.Join(c.Check(t.Context())...); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAWrongSettingIsNamedByItsKey(t *testing.T) {
	for config, want := range map[string]string{
		`file_store: "ftp://host"`:                                              "file_store: ",
		`max_queued: -1`:                                                        "max_queued: ",
		`imports: {a: {key: [b]}}`:                                              "imports.a.table: ",
		`imports: {a: {table: t, lang: fr}}`:                                    "imports.a.lang: ",
		`imports: {a: {table: t, on_bad_rows: ignore}}`:                         "imports.a.on_bad_rows: ",
		`imports: {a: {table: t, on_bad_rows: reject_file, batch_pause: 1s}}`:   "imports.a.batch_pause: ",
		`imports: {a: {table: t, max_rows: 1048576}}`:                           "imports.a.max_rows: ",
		`imports: {a: {table: t, columns: {x: b}, set: {B: c}}}`:                "imports.a.set.B: ",
		`exports: {a: {format: csv}}`:                                           "exports.a.query: ",
		`exports: {a: {query: "SELECT :b"}}`:                                    "exports.a.query: :b is not in params",
		`exports: {a: {query: "SELECT 1", params: {b: {}}}}`:                    "exports.a.params.b: ",
		`exports: {a: {query: "SELECT :user_id", params: {user_id: {}}}}`:       "exports.a.params.user_id: ",
		`exports: {a: {query: "SELECT :b", params: {b: {type: money}}}}`:        "exports.a.params.b.type: ",
		`exports: {a: {query: "SELECT :b", params: {b: {default: 1, min: 2}}}}`: "exports.a.params.b.default: ",
		`exports: {a: {query: "SELECT 1", file_name: "{date:yyyy/MM}"}}`:        "exports.a.file_name: ",
	} {
		if _, err := readSettings(config); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", config, err, want)
		}
	}
}
