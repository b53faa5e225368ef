package daemon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// The prefix is one that nobody else would give a folder, since sweep removes what bears it.
const scratchPrefix = ".schedulerd-tmp-"

// scratch is a process's folder for downloads and spools. It is under state_dir, since
// /tmp is often memory. The process keeps it locked, so an unlocked one was left by a crash.
type scratch struct {
	dir  string
	lock *os.File
}

func newScratch(stateDir, owner string) *scratch {
	return &scratch{dir: filepath.Join(stateDir, scratchPrefix+owner)}
}

// create makes the folder, and removes those of dead processes.
func (s *scratch) create() error {
	if s.lock != nil {
		return nil
	}
	stateDir := filepath.Dir(s.dir)
	if err := os.MkdirAll(stateDir, 0o750); err != nil {
		return fmt.Errorf("state_dir: %w", err)
	}
	// Taking turns keeps a folder from being swept between its making and its locking.
	turn, err := lockDir(stateDir, syscall.LOCK_EX)
	if err != nil {
		return fmt.Errorf("state_dir: %w", err)
	}
	if err = os.Mkdir(s.dir, 0o700); err == nil {
		s.lock, err = lockDir(s.dir, syscall.LOCK_EX)
	}
	if err = errors.Join(err, sweep(stateDir), turn.Close()); err != nil {
		return fmt.Errorf("state_dir: %w", err)
	}
	return nil
}

func sweep(stateDir string) error {
	entries, err := os.ReadDir(stateDir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		other := scratch{dir: filepath.Join(stateDir, entry.Name())}
		other.lock, _ = lockDir(other.dir, syscall.LOCK_EX|syscall.LOCK_NB) // nil while its process lives
		other.remove()
	}
	return err
}

func (s *scratch) remove() {
	if s.lock != nil {
		_ = os.RemoveAll(s.dir) // the next start tries again
		_ = s.lock.Close()
	}
}

func lockDir(dir string, how int) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
