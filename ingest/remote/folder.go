package remote

import (
	"io"
	"os"
	"path"
	"path/filepath"
)

const (
	folderCallsAtOnce = 64
	copyBuffer        = 256 << 10
)

// Folder returns the local folder dir as a Server.
func Folder(dir string) Server {
	at := endpoint{scheme: "file", folder: dir, Settings: Settings{Timeout: defaultTimeout, Connections: 1}}
	return newClient(at, newPool(at, folderCallsAtOnce, func(*line) (session, error) { return folder(dir), nil }))
}

type folder string

func (f folder) join(name string) string {
	return filepath.Join(string(f), filepath.FromSlash(path.Clean("/"+name)))
}

func (f folder) stat(name string) (File, error) { return describe(os.Stat(f.join(name))) }

func (f folder) list(dir string) ([]entry, error) {
	names, err := os.ReadDir(f.join(dir))
	entries := make([]entry, len(names))
	for i, name := range names {
		entries[i].Path = name.Name()
	}
	return entries, err
}

func (f folder) read(name string, offset, size int64, w io.Writer) error {
	file, err := os.Open(f.join(name))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return copyFile(w, io.NewSectionReader(file, offset, size+1), size)
}

func (folder) broken(error) bool { return false }

// copyFile copies in large writes, without giving a small file a large buffer.
func copyFile(w io.Writer, r io.Reader, size int64) error {
	_, err := io.CopyBuffer(w, r, make([]byte, min(copyBuffer, size+1)))
	return err
}
