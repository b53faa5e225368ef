package remote_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/ingest/remote"
)

// TestConformance holds every kind of server to the contract of [remote.Server].
func TestConformance(t *testing.T) {
	t.Parallel()
	cases := map[string]func(*testing.T, site){
		"downloads every size byte for byte":     downloadsEverySize,
		"stat and list agree":                    statAndListAgree,
		"a missing path is ErrNotExist":          missingIsNotExist,
		"glob finds what a shell would":          globFinds,
		"GBK names read as UTF-8":                gbkNames,
		"a changed file is reported":             changedFile,
		"a writer's error comes back":            writerFails,
		"a cancel ends only its own download":    cancelIsLocal,
		"many callers share the server":          manyCallers,
		"a line break in a path is refused":      lineBreak,
		"a name in two encodings is not guessed": nameTwice,
	}
	for kind, start := range kinds() {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			settings, root := start(t)
			server := open(t, settings)
			must(t, server.Check(t.Context()))
			for name, run := range cases {
				t.Run(name, func(t *testing.T) {
					dir, err := os.MkdirTemp(root, "case")
					must(t, err)
					run(t, site{Server: server, dir: dir, prefix: filepath.Base(dir) + "/"})
				})
			}
		})
	}
}

func downloadsEverySize(t *testing.T, s site) {
	for _, size := range []int{0, 1, 32<<10 - 1, 32 << 10, 32<<10 + 1, 3<<20 + 17} {
		want := noise(size)
		if got := download(t, s, s.put(t, fmt.Sprint(size), want)); !bytes.Equal(got, want) {
			t.Errorf("%d bytes came back as %d others", size, len(got))
		}
	}
}

func statAndListAgree(t *testing.T, s site) {
	when := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	name := s.put(t, "b c.csv", []byte("12345"))
	must(t, os.Chtimes(filepath.Join(s.dir, "b c.csv"), when, when))
	must(t, os.Mkdir(filepath.Join(s.dir, "a"), 0o700))
	must(t, os.Symlink("b c.csv", filepath.Join(s.dir, "latest")))
	must(t, os.Symlink("gone", filepath.Join(s.dir, "dangling")))
	must(t, syscall.Mkfifo(filepath.Join(s.dir, "pipe"), 0o600))

	want := []remote.File{
		{Path: s.prefix + "a", IsDir: true},
		{Path: name, Size: 5, ModTime: when},
		{Path: s.prefix + "latest", Size: 5, ModTime: when},
	}
	got, err := s.Match(t.Context(), s.prefix, "*")
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if f, err := s.Stat(t.Context(), name); err != nil || f != want[1] {
		t.Errorf("Stat = %v, %v", f, err)
	}
	if empty, err := s.Match(t.Context(), s.prefix+"a", "*"); err != nil || len(empty) != 0 {
		t.Errorf("an empty folder lists as %v, %v", empty, err)
	}
	_, err = s.Stat(t.Context(), s.prefix+"a")
	wantError(t, err, "is a folder")
}

func missingIsNotExist(t *testing.T, s site) {
	_, stat := s.Stat(t.Context(), s.prefix+"缺.csv")
	_, list := s.Match(t.Context(), s.prefix+"none", "*")
	_, glob := remote.Glob(t.Context(), s, s.prefix+"none/*.csv")
	get := s.Download(t.Context(), remote.File{Path: s.prefix + "none.csv", Size: 1}, io.Discard)
	for _, err := range []error{stat, list, glob, get} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
		wantError(t, err, s.prefix)
	}
}

func globFinds(t *testing.T, s site) {
	for _, name := range []string{"A_2.csv", "A_1.csv", "A_1.csv.ok", ".A_3.csv", "B[1].csv", "d1/x/A.csv", "d2/x/A.csv", "d3/y/A.csv", "dir.csv/z"} {
		s.put(t, name, nil)
	}
	for pattern, want := range map[string][]string{
		"A_?.csv":    {"A_1.csv", "A_2.csv"},
		"*.csv":      {"A_1.csv", "A_2.csv", "B[1].csv"},
		`B\[1].csv`:  {"B[1].csv"},
		"d*/x/*.csv": {"d1/x/A.csv", "d2/x/A.csv"},
		"*/x/A.csv":  {"d1/x/A.csv", "d2/x/A.csv"},
		"A_1.csv":    {"A_1.csv"},
		"C*":         nil,
		"C":          nil,
	} {
		if diff := cmp.Diff(want, s.glob(t, pattern)); diff != "" {
			t.Errorf("%s: %s", pattern, diff)
		}
	}
}

func gbkNames(t *testing.T, s site) {
	// 東 ends in the byte for "|", and the GBK of 小时 is also valid UTF-8.
	for stored, shown := range map[string]string{
		gbk("基站東.csv"): "基站東.csv", gbk("华为/基站.txt"): "华为/基站.txt", "中兴/" + gbk("小区.txt"): "中兴/小区.txt",
		gbk("小时_1.dat"): "小时_1.dat", "名称.csv": "名称.csv",
	} {
		s.put(t, stored, []byte(shown))
		if got := download(t, s, s.prefix+shown); string(got) != shown {
			t.Errorf("%s holds %q", shown, got)
		}
	}
	for pattern, want := range map[string][]string{
		"*.csv": {"名称.csv", "基站東.csv"}, "*/*.txt": {"中兴/小区.txt", "华为/基站.txt"}, "小时_*": {"小时_1.dat"},
	} {
		if diff := cmp.Diff(want, s.glob(t, pattern)); diff != "" {
			t.Errorf("%s: %s", pattern, diff)
		}
	}
}

func nameTwice(t *testing.T, s site) {
	s.put(t, "基站.csv", nil)
	s.put(t, gbk("基站.csv"), nil)
	_, err := remote.Glob(t.Context(), s, s.prefix+"*.csv")
	wantError(t, err, "基站.csv", "listed twice")
}

func changedFile(t *testing.T, s site) {
	for change, size := range map[string]int{"grown": 200_000, "shrunk": 50_000, "rewritten": 100_000} {
		f, err := s.Stat(t.Context(), s.put(t, change, noise(100_000)))
		must(t, err)
		s.put(t, change, noise(size))
		must(t, os.Chtimes(filepath.Join(s.dir, change), time.Time{}, f.ModTime.Add(time.Minute)))
		if err := s.Download(t.Context(), f, io.Discard); !errors.Is(err, remote.ErrChanged) {
			t.Errorf("%s: got %v", change, err)
		}
	}

	f, err := s.Stat(t.Context(), s.put(t, "growing", noise(100_000)))
	must(t, err)
	err = s.Download(t.Context(), f, onWrite(func() error { return os.Truncate(filepath.Join(s.dir, "growing"), 100_001) }))
	if !errors.Is(err, remote.ErrChanged) {
		t.Errorf("growing: got %v", err)
	}
}

func writerFails(t *testing.T, s site) {
	f, err := s.Stat(t.Context(), s.put(t, "f", noise(1<<20)))
	must(t, err)
	writes := 0
	err = s.Download(t.Context(), f, onWrite(func() error { writes++; return syscall.ENOSPC }))
	if !errors.Is(err, syscall.ENOSPC) || errors.Is(err, remote.ErrUnreachable) || writes != 1 {
		t.Errorf("after %d writes: %v", writes, err)
	}
	if got := download(t, s, f.Path); !bytes.Equal(got, noise(1<<20)) {
		t.Error("the next download differs")
	}
}

func cancelIsLocal(t *testing.T, s site) {
	f, err := s.Stat(t.Context(), s.put(t, "f", noise(1<<20)))
	must(t, err)
	var other bytes.Buffer
	var group errgroup.Group
	group.Go(func() error { return s.Download(t.Context(), f, &other) })

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := s.Download(ctx, f, onWrite(func() error { cancel(); return nil })); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := group.Wait(); err != nil || !bytes.Equal(other.Bytes(), noise(1<<20)) {
		t.Errorf("the other download has %d bytes: %v", other.Len(), err)
	}
}

func manyCallers(t *testing.T, s site) {
	const count = 50
	for i := range count {
		s.put(t, fmt.Sprint(i), fmt.Append(nil, i))
	}
	files, err := remote.Glob(t.Context(), s, s.prefix+"*")
	if err != nil || len(files) != count {
		t.Fatalf("%d files: %v", len(files), err)
	}
	var group errgroup.Group
	for _, f := range files {
		group.Go(func() error {
			var got bytes.Buffer
			if err := s.Download(t.Context(), f, &got); err != nil || got.String() != f.Name() {
				return errors.Join(fmt.Errorf("%s holds %q", f.Path, &got), err)
			}
			return nil
		})
	}
	must(t, group.Wait())
}

func lineBreak(t *testing.T, s site) {
	_, err := s.Stat(t.Context(), s.prefix+"a\r\nNOOP")
	wantError(t, err, "line break")
}
