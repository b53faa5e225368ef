package remote

import (
	"errors"
	"io"
	"io/fs"
)

// session is one login, in one protocol. Paths and names are the server's own
// bytes. Its calls take no context: closing the session's line ends them.
type session interface {
	// stat follows links. It returns errSpecial for a device, pipe or socket.
	stat(path string) (File, error)

	// list returns every name in dir but "." and "..".
	list(dir string) ([]entry, error)

	// read copies the file from offset to its end. Size is a hint: the caller
	// counts the bytes.
	read(path string, offset, size int64, w io.Writer) error

	// broken tells a failure of the connection from an answer of the server.
	broken(err error) bool
}

var errSpecial = errors.New("not a regular file")

// entry is a name in a listing.
type entry struct {
	File           // Path is the bare name
	described bool // if not, only stat can tell what it is
}

func describe(info fs.FileInfo, err error) (File, error) {
	switch {
	case err != nil:
		return File{}, err
	case info.IsDir():
		return File{Path: info.Name(), IsDir: true}, nil
	case info.Mode().IsRegular():
		return File{Path: info.Name(), Size: info.Size(), ModTime: info.ModTime().UTC()}, nil
	default:
		return File{}, errSpecial
	}
}
