// Package filestore keeps the uploads and results of file tasks, in a folder or an S3 bucket.
package filestore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"
	"time"
	"unicode"
)

// Store holds files under keys such as "uploads/4f2a.xlsx". Every method refuses a key that CheckKey refuses,
// and is safe for concurrent use. The conformance suite holds each back end to these contracts.
type Store interface {
	// Put stores all of r under key, replacing what was there. Readers see the old file or the new, whole.
	// If r fails or ctx ends, nothing is stored, and the error wraps that cause.
	Put(ctx context.Context, key string, r io.Reader) error
	// Open returns the file, which the caller closes, or an error wrapping fs.ErrNotExist.
	Open(ctx context.Context, key string) (*File, error)
	// Delete removes the file. A missing one is no error.
	Delete(ctx context.Context, key string) error
	// List yields the files below a folder of keys, at any depth and in any order.
	List(ctx context.Context, folder string) iter.Seq2[Entry, error]
	// String names the store, without its secrets.
	String() string
}

// File is a stored file, open for reading.
type File struct {
	Content
	Size int64
}

// Content is an *os.File, or something that reads like one.
type Content interface {
	io.ReadSeekCloser
	io.ReaderAt
}

// Entry is a listed file.
type Entry struct {
	Key      string
	Modified time.Time
}

// MaxKeyLength is the longest key, in bytes.
const MaxKeyLength = 512

// ErrBadKey reports a key that is an address, an absolute path or a way out of the store.
var ErrBadKey = errors.New("not a key in the file store; a key is a relative path such as uploads/a.xlsx")

// Open returns the store at location: a folder, or
// s3://[key:secret@]bucket[/prefix][?endpoint=https://host&region=name]. It touches neither disk nor network.
func Open(location string) (Store, error) {
	switch {
	case strings.HasPrefix(location, "s3://"):
		return openBucket(location)
	case !IsFolder(location):
		return nil, errors.New("must be a folder or an s3:// URL")
	}
	return folder(location), nil
}

// IsFolder reports whether location is a path and not a URL.
func IsFolder(location string) bool { return !strings.Contains(location, "://") }

// CheckKey returns ErrBadKey unless key is a clean relative path. It does not quote the key,
// which may be a signed URL that an application put there by mistake.
func CheckKey(key string) error {
	odd := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	if !fs.ValidPath(key) || key == "." || len(key) > MaxKeyLength || strings.ContainsFunc(key, odd) {
		return ErrBadKey
	}
	return nil
}

func failed(verb, key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("file store: %s %s: %w", verb, key, err)
}

// source is what Put reads. It stops when ctx ends, and keeps the reader's own error,
// because minio-go takes io.ErrUnexpectedEOF, which is how a cut upload ends, for the end of the file.
type source struct {
	ctx context.Context
	r   io.Reader
	err error
}

var errSourceFailed = errors.New("the source failed")

func (s *source) Read(p []byte) (int, error) {
	n, err := 0, context.Cause(s.ctx)
	if err == nil {
		n, err = s.r.Read(p)
	}
	if err == nil || err == io.EOF { //nolint:errorlint // only io.EOF itself is a clean end
		return n, err
	}
	s.err = err
	return n, errSourceFailed
}
