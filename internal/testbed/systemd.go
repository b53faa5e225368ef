package testbed

import (
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// A NotifySocket stands where systemd would, and counts the states that a service sends.
type NotifySocket struct {
	Path string // for NOTIFY_SOCKET

	mu     sync.Mutex
	counts map[string]int
}

// NewNotifySocket listens until the test ends.
func NewNotifySocket(t testing.TB) *NotifySocket {
	t.Helper()
	dir, err := os.MkdirTemp("", "notify") // t.TempDir can be too long for a socket's path
	if err != nil {
		t.Fatal(err)
	}
	s := &NotifySocket{Path: filepath.Join(dir, "socket"), counts: map[string]int{}}
	conn, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: s.Path, Net: "unixgram"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = conn.Close(), os.RemoveAll(dir) })
	go func() {
		for buffer := make([]byte, 4096); ; {
			n, err := conn.Read(buffer)
			if err != nil {
				return
			}
			s.mu.Lock()
			s.counts[string(buffer[:n])]++
			s.mu.Unlock()
		}
	}()
	return s
}

// Count is how many times a state, such as READY=1, has come.
func (s *NotifySocket) Count(state string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts[state]
}

// Await waits until a state has come n more times.
func (s *NotifySocket) Await(t testing.TB, state string, n int) {
	t.Helper()
	n += s.Count(state)
	Eventually(t, state, func() bool { return s.Count(state) >= n })
}
