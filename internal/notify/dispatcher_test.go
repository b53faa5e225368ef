package notify_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
)

func startNode(t *testing.T, st *store.Store, targets ...notify.Target) *notify.Dispatcher {
	d := notify.New(notify.Options{Queue: st, Targets: targets, Zone: time.UTC, Log: slog.New(slog.DiscardHandler)})
	if err := d.Join(t.Context()); err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { _ = d.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return d
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// counting returns the address of a webhook that counts events.
func counting(t *testing.T, count *atomic.Int64) string {
	return serve(t, func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Notices []notify.Notice }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		for _, n := range body.Notices {
			count.Add(int64(n.Count))
		}
	})
}

func interrupt(ctx context.Context, t *testing.T, st *store.Store, schedule string) {
	err := sqldb.Transact(ctx, st.DB(), func(tx *sql.Tx) error {
		id, err := st.Enqueue(ctx, tx, store.NewRun{Schedule: schedule, JobKey: "noop", Cause: store.CauseManual})
		if err != nil {
			return err
		}
		return st.Cancel(ctx, tx, id)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestThreeNodesDeliverEachEventOnceBesideAHungTarget(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		var heard atomic.Int64
		hung := serve(t, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		})
		targets := []notify.Target{
			{Name: "hung", Kind: notify.Webhook, URL: hung},
			{Kind: notify.Webhook, URL: counting(t, &heard), RepeatAfter: time.Millisecond},
		}
		st := store.New(db.Migrated(t))
		for range 3 {
			startNode(t, st, targets...)
		}
		const events = 30
		for i := range events {
			interrupt(t.Context(), t, st, string(rune('a'+i%3)))
		}
		testbed.Eventually(t, "all to be sent", func() bool {
			return testbed.Value[int](t, st.DB(), "SELECT SUM(unsent) FROM notice WHERE target = 'webhook'") == 0
		})
		if kept := testbed.Value[int](t, st.DB(), "SELECT SUM(unsent) FROM notice WHERE target = 'hung'"); heard.Load() != events || kept != events {
			t.Errorf("of %d events, %d were heard and %d kept for the hung target", events, heard.Load(), kept)
		}
	})
}

func TestAMendedAddressGetsWhatTheBrokenOneMissed(t *testing.T) {
	t.Parallel()
	st := store.New(testbed.NewDatabase(t, testbed.SQLite).Migrated(t))
	node := startNode(t, st, notify.Target{Kind: notify.Webhook, URL: serve(t, http.NotFound)})
	interrupt(t.Context(), t, st, "a")
	testbed.Eventually(t, "the failure to be recorded", func() bool {
		return testbed.Value[int](t, st.DB(), "SELECT COUNT(*) FROM notice_target WHERE error LIKE '%404%'") == 1
	})
	var heard atomic.Int64
	node.Reload(notify.Targets{{Kind: notify.Webhook, URL: counting(t, &heard)}}, time.UTC)
	testbed.Eventually(t, "the delivery", func() bool { return heard.Load() == 1 })
}

// stalledQueue is a database whose connections have stopped answering. It counts the calls that give up.
type stalledQueue struct {
	notify.Queue
	subscribes, claims, looks atomic.Int32
}

func stall(ctx context.Context, calls *atomic.Int32) error {
	<-ctx.Done()
	calls.Add(1)
	return ctx.Err()
}

func (q *stalledQueue) Subscribe(ctx context.Context, _ []notify.Subscription) error {
	return stall(ctx, &q.subscribes)
}

func (q *stalledQueue) ClaimNotices(ctx context.Context, _ string, _ time.Duration) (*notify.Batch, error) {
	return nil, stall(ctx, &q.claims)
}

func (q *stalledQueue) NoticeOverdue(ctx context.Context, _ notify.Subscription, _ time.Duration) error {
	return stall(ctx, &q.looks)
}

func TestAStalledConnectionStallsNoLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := &stalledQueue{}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := notify.New(notify.Options{Queue: queue, Targets: notify.Targets{{Kind: notify.Webhook}}, Log: slog.New(slog.DiscardHandler)}).Run(ctx)
		if fewest := min(queue.subscribes.Load(), queue.claims.Load(), queue.looks.Load()); err != nil || fewest < 2 {
			t.Errorf("a loop made %d tries in a minute: %v", fewest, err)
		}
	})
}
