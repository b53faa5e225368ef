package sftpserve

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/pkg/sftp"
)

// files answers SFTP requests from one folder, which no path or link can leave.
type files struct {
	root    *os.Root
	maxRead int
}

func (f files) Fileread(r *sftp.Request) (io.ReaderAt, error) {
	file, err := f.root.Open("." + r.Filepath)
	if err != nil {
		return nil, err
	}
	if f.maxRead > 0 {
		return shortReader{file, f.maxRead}, nil
	}
	return file, nil
}

func (files) Filewrite(*sftp.Request) (io.WriterAt, error) { return nil, sftp.ErrSSHFxPermissionDenied }

func (files) Filecmd(*sftp.Request) error { return sftp.ErrSSHFxPermissionDenied }

func (f files) Filelist(r *sftp.Request) (sftp.ListerAt, error) {
	switch r.Method {
	case "Stat":
		info, err := f.root.Stat("." + r.Filepath)
		return listing{info}, err
	case "List":
		dir, err := f.root.Open("." + r.Filepath)
		if err != nil {
			return nil, err
		}
		infos, err := dir.Readdir(-1)
		return listing(infos), errors.Join(err, dir.Close())
	default:
		return nil, sftp.ErrSSHFxOpUnsupported
	}
}

type listing []fs.FileInfo

func (l listing) ListAt(page []fs.FileInfo, offset int64) (int, error) {
	if offset >= int64(len(l)) {
		return 0, io.EOF
	}
	return copy(page, l[offset:]), nil
}

type shortReader struct {
	*os.File
	limit int
}

func (r shortReader) ReadAt(p []byte, offset int64) (int, error) {
	return r.File.ReadAt(p[:min(len(p), r.limit)], offset)
}
