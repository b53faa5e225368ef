package remote

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/textproto"
	"path"
	"strings"

	"github.com/jlaffaye/ftp"
)

type ftpSession struct {
	conn *ftp.ServerConn
	home string // the login folder; the current one moves
	// midTransfer is set once a download is left unfinished. Servers differ in
	// what they then reply, so the login is not used again.
	midTransfer bool
}

func (s *ftpSession) absolute(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(s.home, name)
}

func (s *ftpSession) stat(name string) (f File, err error) {
	name = s.absolute(name)
	if f.Size, err = s.conn.FileSize(name); err == nil {
		f.ModTime, err = s.conn.GetTime(name)
	}
	if replyCode(err) != ftp.StatusFileUnavailable {
		return f, err
	}
	asFolder := s.conn.ChangeDir(name)
	if replyCode(asFolder) == ftp.StatusFileUnavailable {
		return File{}, unavailable(err)
	}
	return File{IsDir: true}, asFolder
}

// unavailable reads a 550, FTP's one code for a missing path and a forbidden one.
func unavailable(err error) error {
	switch {
	case replyCode(err) != ftp.StatusFileUnavailable:
		return err
	case strings.Contains(strings.ToLower(err.Error()), " denied"):
		return fmt.Errorf("%w (%w)", fs.ErrPermission, err)
	default:
		return fmt.Errorf("%w, or the account may not see it", fs.ErrNotExist)
	}
}

// list asks only for names. LIST has no standard form, its times are rounded and
// in an unknown zone, and the library drops the lines that it cannot parse.
func (s *ftpSession) list(dir string) ([]entry, error) {
	// Entering the folder shows whether it exists, and keeps the server from reading its name as a wildcard.
	if err := s.conn.ChangeDir(s.absolute(dir)); err != nil {
		return nil, unavailable(err)
	}
	names, err := s.conn.NameList("")
	if replyCode(err) != 0 && strings.Contains(strings.ToLower(err.Error()), "no files found") {
		return nil, nil
	}
	if replyCode(err) == ftp.StatusFileUnavailable {
		return nil, fmt.Errorf("%w (%w)", fs.ErrPermission, err)
	}
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, name := range names {
		if name = path.Base(name); name != "." && name != ".." {
			entries = append(entries, entry{File: File{Path: name}})
		}
	}
	return entries, nil
}

func (s *ftpSession) read(name string, offset, size int64, w io.Writer) error {
	body, err := s.conn.RetrFrom(s.absolute(name), uint64(offset)) //nolint:gosec // an offset is never negative
	if replyCode(err) == ftp.StatusFileUnavailable {
		if _, missing := s.stat(name); missing != nil {
			return missing
		}
		return fmt.Errorf("%w (%w)", fs.ErrPermission, err)
	}
	if err != nil {
		return err
	}
	if err := copyFile(w, body, size); err != nil {
		s.midTransfer = true
		return err
	}
	// An aborted transfer reads as a clean end; only the closing reply tells.
	return body.Close()
}

func (s *ftpSession) broken(err error) bool {
	switch code := replyCode(err); {
	case s.midTransfer:
		return true
	case code != 0:
		return code/10 == 42 // 421 closing, 425 no data connection, 426 aborted
	default:
		return !isAny(err, fs.ErrNotExist, ErrChanged)
	}
}

// replyCode returns the FTP reply in err, or 0.
func replyCode(err error) int {
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return reply.Code
	}
	return 0
}
