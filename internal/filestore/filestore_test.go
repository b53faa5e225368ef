package filestore_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/internal/filestore"
	"example.com/schedulerd/internal/testbed"
)

func TestAFolderConforms(t *testing.T) {
	t.Parallel()
	conform(t, func(t *testing.T) string { return filepath.Join(t.TempDir(), "not", "yet", "made") })
}

func TestABucketConforms(t *testing.T) {
	t.Parallel()
	server := testbed.StartS3(t)
	conform(t, func(t *testing.T) string { return server.URL(filepath.Base(t.Name())) })

	t.Run("a wrong secret is refused and never shown", func(t *testing.T) {
		store := open(t, strings.Replace(server.URL("x"), testbed.S3Secret, "hunter2", 1))
		err := store.Put(t.Context(), "a", strings.NewReader("1"))
		if err == nil || strings.Contains(err.Error()+store.String(), "hunter2") {
			t.Errorf("%s: got %v", store, err)
		}
	})
}

func conform(t *testing.T, location func(*testing.T) string) {
	for name, test := range map[string]func(*testing.T, filestore.Store){
		"files_come_back_as_put":      filesComeBackAsPut,
		"a_failed_put_stores_nothing": aFailedPutStoresNothing,
		"a_missing_file_says_so":      aMissingFileSaysSo,
		"list_keeps_to_its_folder":    listKeepsToItsFolder,
		"only_keys_are_taken":         onlyKeysAreTaken,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t, location(t))) })
	}
}

func filesComeBackAsPut(t *testing.T, store filestore.Store) {
	const key = "tasks/商品 清单+1%.xlsx"
	for _, size := range []int{0, 10, 1 << 20, 5<<20 + 1} {
		want := noise(size)
		put(t, store, key, want)
		if got := read(t, store, key, 0); !bytes.Equal(got, want) {
			t.Errorf("%d bytes came back as %d others", size, len(got))
		}
		if size > 0 && !bytes.Equal(read(t, store, key, int64(size/2)), want[size/2:]) {
			t.Errorf("%d bytes: reading after a seek gave other bytes", size)
		}
	}
}

func aFailedPutStoresNothing(t *testing.T, store filestore.Store) {
	put(t, store, "d/a", []byte("old"))
	for _, size := range []int{10, 2 << 20} {
		cut := io.MultiReader(bytes.NewReader(noise(size)), iotest.ErrReader(io.ErrUnexpectedEOF))
		if err := store.Put(t.Context(), "d/a", cut); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut after %d bytes: got %v", size, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := store.Put(ctx, "d/a", strings.NewReader("new")); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	if got := string(read(t, store, "d/a", 0)); got != "old" {
		t.Errorf("the old file became %d other bytes", len(got))
	}
	if diff := cmp.Diff([]string{"d/a"}, list(t, store, "d")); diff != "" {
		t.Error(diff)
	}
}

func aMissingFileSaysSo(t *testing.T, store filestore.Store) {
	if err := store.Delete(t.Context(), "d/never"); err != nil {
		t.Errorf("deleting a missing file: %v", err)
	}
	put(t, store, "d/a", []byte("1"))
	put(t, store, "d/b", []byte("2"))
	if err := store.Delete(t.Context(), "d/a"); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"d/a", "d/never", "d"} {
		if _, err := store.Open(t.Context(), key); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func listKeepsToItsFolder(t *testing.T, store filestore.Store) {
	if got := list(t, store, "d"); got != nil {
		t.Errorf("an empty store lists %v", got)
	}
	for _, key := range []string{"d/a", "d/deep/商品", "d2/c", "e"} {
		put(t, store, key, []byte("1"))
	}
	if diff := cmp.Diff([]string{"d/a", "d/deep/商品"}, list(t, store, "d")); diff != "" {
		t.Error(diff)
	}
}

func onlyKeysAreTaken(t *testing.T, store filestore.Store) {
	for _, key := range []string{"", ".", "../a", "d/../../a", "/a", "file:///a", "https://files.example/a", `d\a`, "d/", "a\n"} {
		_, openErr := store.Open(t.Context(), key)
		for _, err := range []error{openErr, store.Put(t.Context(), key, strings.NewReader("1")), store.Delete(t.Context(), key)} {
			if !errors.Is(err, filestore.ErrBadKey) {
				t.Errorf("%q: got %v", key, err)
			}
		}
	}
}

func TestALinkDoesNotLeadOutOfAFolder(t *testing.T) {
	outside, dir := t.TempDir(), t.TempDir()
	put(t, open(t, outside), "private", []byte("1"))
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	if _, err := open(t, dir).Open(t.Context(), "link/private"); err == nil {
		t.Error("a file outside the store was opened")
	}
}

func TestABadLocationIsExplainedWithoutItsSecret(t *testing.T) {
	for location, want := range map[string]string{
		"ftp://u:hunter2@host/x":               "a folder or an s3:// URL",
		"s3://u:hunter2/x@files":               "%2F",
		"s3://u:hunter2@host:9000/files":       "?endpoint=",
		"s3://u:hunter2@files?endpont=x":       `unknown option "endpont"`,
		"s3://u:hunter2@files?endpoint=host:1": "https://host:port",
	} {
		if _, err := filestore.Open(location); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
}

func open(t *testing.T, location string) filestore.Store {
	t.Helper()
	store, err := filestore.Open(location)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func put(t *testing.T, store filestore.Store, key string, data []byte) {
	t.Helper()
	if err := store.Put(t.Context(), key, bytes.NewReader(data)); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, store filestore.Store, key string, offset int64) []byte {
	t.Helper()
	file, err := store.Open(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	if offset > 0 {
		_, err = file.Seek(offset, io.SeekStart)
	}
	data, readErr := io.ReadAll(file)
	if err := errors.Join(err, readErr, file.Close()); err != nil {
		t.Fatal(err)
	}
	if file.Size != offset+int64(len(data)) {
		t.Errorf("Size is %d, but the file ends at %d", file.Size, offset+int64(len(data)))
	}
	return data
}

func list(t *testing.T, store filestore.Store, dir string) []string {
	t.Helper()
	var keys []string
	for entry, err := range store.List(t.Context(), dir) {
		if err != nil {
			t.Fatal(err)
		}
		if time.Since(entry.Modified).Abs() > time.Hour {
			t.Errorf("%s was modified at %s", entry.Key, entry.Modified)
		}
		keys = append(keys, entry.Key)
	}
	slices.Sort(keys)
	return keys
}
