// Package remote finds and downloads files on SFTP, FTP and FTPS servers and in
// local folders. It never changes them.
package remote

import (
	"context"
	"errors"
	"io"
	"path"
	"time"
)

var (
	// ErrChanged reports a file that was written to, or replaced, during its download.
	ErrChanged = errors.New("the file changed while it was read")

	// ErrUnreachable marks a network failure that outlasted the retries, and so
	// may be worth another try later. A refused login or host key is not one.
	ErrUnreachable = errors.New("the server is unreachable")
)

// Server is a place that files come from. It is safe for concurrent use, and is
// meant to be shared: it logs in on first use, bounds and reuses its
// connections, and replaces those that break or fall silent.
//
// Paths use "/" and are UTF-8, even where the server spells them in GBK. A
// relative path starts at the URL's path, or else at the login folder. In a
// local folder every path starts at that folder.
//
// A missing file or folder is [io/fs.ErrNotExist]. Every method returns soon
// after its context ends.
type Server interface {
	// Stat describes a regular file, following links.
	Stat(ctx context.Context, path string) (File, error)

	// Match returns the regular files and folders in dir whose names match a [path.Match]
	// pattern, sorted by name. It asks the server nothing about the other names.
	Match(ctx context.Context, dir, pattern string) ([]File, error)

	// Download writes f to w, in order, as it arrives; after a broken connection
	// it carries on from the last byte written. It returns nil only if exactly
	// f.Size bytes came and the file still has f's size and time, and otherwise
	// [ErrChanged].
	Download(ctx context.Context, f File, w io.Writer) error

	// Check logs in and looks for the URL's folder.
	Check(ctx context.Context) error

	// Close ends every connection, and fails the calls that are using them.
	Close() error
}

// File describes a file or folder on a [Server].
type File struct {
	Path    string
	Size    int64
	ModTime time.Time // by the server's clock; whole seconds, except in a local folder
	IsDir   bool
}

// Name returns the last element of the path.
func (f File) Name() string { return path.Base(f.Path) }

// New returns the server that s describes, without connecting to it.
func New(s Settings) (Server, error) {
	at, err := s.resolve()
	if err != nil {
		return nil, err
	}
	switch at.scheme {
	case "sftp":
		return newClient(at, newPool(at, sftpCallsPerLogin, at.dialSFTP)), nil
	case "ftp", "ftps":
		return newClient(at, newPool(at, 1, at.dialFTP)), nil
	default:
		return Folder(at.folder), nil
	}
}
