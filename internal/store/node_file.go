package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/zeebo/xxh3"
)

// On SQLite a node shows that it is alive by locking a file beside the database.
// The kernel drops the lock when the process dies, however it dies.

func (s *Store) nodeFile(ctx context.Context, node string) (string, error) {
	var path string
	err := s.db.QueryRowContext(ctx, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&path)
	return fmt.Sprintf("%s-node-%016x", path, xxh3.HashString(node)), err
}

func (s *Store) lockFile(ctx context.Context, node string) (*os.File, error) {
	path, err := s.nodeFile(ctx, node)
	if err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	// It is empty, and the daemon must be able to open one that root's command made.
	if err := errors.Join(file.Chmod(0o644), syscall.Flock(int(file.Fd()), syscall.LOCK_EX)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (s *Store) holdsFile(ctx context.Context, node string) (bool, error) {
	path, err := s.nodeFile(ctx, node)
	if err != nil {
		return false, err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, file.Close()
	}
	return false, errors.Join(err, file.Close())
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
