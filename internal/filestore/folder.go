package filestore

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
)

// folder is a store on a local or shared disk. Every access goes through os.Root, so no link leads out of it.
type folder string

func (f folder) String() string { return string(f) }

func (f folder) Put(ctx context.Context, key string, r io.Reader) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	src := &source{ctx: ctx, r: r}
	err := f.put(key, src)
	return failed("write", key, cmp.Or(src.err, err))
}

func (f folder) put(key string, r io.Reader) error {
	if err := os.MkdirAll(string(f), 0o750); err != nil {
		return err
	}
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return err
	}
	defer closeRoot(root)
	dir := path.Dir(key)
	if err := root.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	// A crash leaves this file beside the others, where whatever clears that folder finds it.
	partial := path.Join(dir, rand.Text()+".partial")
	if err := writeSynced(root, partial, r); err != nil {
		_ = root.Remove(partial)
		return err
	}
	if err := root.Rename(partial, key); err != nil {
		_ = root.Remove(partial)
		return err
	}
	// The database is about to point at this key, so its name must outlive a power cut too.
	parent, err := root.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

func writeSynced(root *os.Root, name string, r io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return err
	}
	if _, err = io.CopyBuffer(struct{ io.Writer }{file}, r, make([]byte, 256<<10)); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (f folder) Open(_ context.Context, key string) (*File, error) {
	if err := CheckKey(key); err != nil {
		return nil, err
	}
	file, err := os.OpenInRoot(string(f), key)
	if err != nil {
		return nil, failed("read", key, err)
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fs.ErrNotExist
	}
	if err != nil {
		_ = file.Close()
		return nil, failed("read", key, err)
	}
	return &File{Content: file, Size: info.Size()}, nil
}

func (f folder) Delete(_ context.Context, key string) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	root, err := os.OpenRoot(string(f))
	if err == nil {
		defer closeRoot(root)
		err = root.Remove(key)
	}
	return failed("delete", key, unlessMissing(err))
}

func (f folder) List(ctx context.Context, dir string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if err := unlessMissing(f.walk(ctx, dir, yield)); err != nil {
			yield(Entry{}, failed("list", dir, err))
		}
	}
}

func (f folder) walk(ctx context.Context, dir string, yield func(Entry, error) bool) error {
	if err := CheckKey(dir); err != nil {
		return err
	}
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return err
	}
	defer closeRoot(root)
	return fs.WalkDir(root.FS(), dir, func(key string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return unlessMissing(err)
		}
		info, err := entry.Info()
		if err != nil {
			return unlessMissing(err)
		}
		if !yield(Entry{Key: key, Modified: info.ModTime()}, nil) {
			return fs.SkipAll
		}
		return ctx.Err()
	})
}

// closeRoot drops the error: the handle of a folder has nothing to flush.
func closeRoot(root *os.Root) { _ = root.Close() }

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
