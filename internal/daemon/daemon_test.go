package daemon

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"example.com/schedulerd/internal/testbed"
)

type lineCounter struct{ atomic.Int32 }

func (c *lineCounter) Write(line []byte) (int, error) {
	c.Add(1)
	return len(line), nil
}

func TestAStuckLoopStarvesTheWatchdog(t *testing.T) {
	socket := testbed.NewNotifySocket(t)
	t.Setenv("NOTIFY_SOCKET", socket.Path)
	t.Setenv("WATCHDOG_USEC", "200000")
	var stuck atomic.Bool
	stuck.Store(true)
	loops := map[string]func() time.Time{"planner": time.Now, "worker": func() time.Time {
		if stuck.Load() {
			return time.Now().Add(-time.Second)
		}
		return time.Now()
	}}
	var complaints lineCounter
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- supervise(ctx, nil, slog.New(slog.NewTextHandler(&complaints, nil)), loops) }()

	testbed.Eventually(t, "five ticks with a stuck loop", func() bool { return complaints.Load() >= 5 })
	if ready, fed := socket.Count("READY=1"), socket.Count("WATCHDOG=1"); ready != 1 || fed != 0 {
		t.Errorf("READY came %d times and WATCHDOG %d, want 1 and 0", ready, fed)
	}
	stuck.Store(false)
	socket.Await(t, "WATCHDOG=1", 1)
	cancel()
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestOnlyADeadProcesssTemporaryFilesAreSwept(t *testing.T) {
	state := t.TempDir()
	live, dead, next := newScratch(state, "live"), newScratch(state, "dead"), newScratch(state, "next")
	operators := filepath.Join(state, "tmp")
	for _, err := range []error{live.create(), dead.create(), os.Mkdir(operators, 0o700), dead.lock.Close(), next.create()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	next.remove()
	for dir, want := range map[string]bool{live.dir: true, operators: true, dead.dir: false, next.dir: false} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: exists should be %v", dir, want)
		}
	}
	live.remove()
}

func TestJournalLinesCarryAPriorityAndNoTime(t *testing.T) {
	var out bytes.Buffer
	log := journalLog(&out, &slog.HandlerOptions{})
	log.Info("serving")
	log.Error("failed", "why", "two\n<0>lines")
	if want := "<6>msg=serving\n<3>msg=failed why=\"two\\n<0>lines\"\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
