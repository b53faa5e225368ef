package store

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

// A noticeDesk plays the runs, and the target "ops", on a clock that it can move.
type noticeDesk struct {
	*Store
	t *testing.T
}

func eachNoticeDesk(t *testing.T, test func(t *testing.T, d noticeDesk)) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) { test(t, noticeDesk{New(db.Migrated(t)), t}) })
}

func (d noticeDesk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d noticeDesk) pass(elapsed time.Duration) { d.skew.Add(int64(elapsed)) }

func (d noticeDesk) transact(fn func(tx *sql.Tx) error) {
	d.t.Helper()
	d.pass(time.Millisecond)
	d.must(sqldb.Transact(d.t.Context(), d.db, fn))
}

func (d noticeDesk) subscribe(target string, on ...notify.Event) notify.Subscription {
	s := notify.Target{Name: target, On: on}.Subscription()
	d.must(d.Subscribe(d.t.Context(), []notify.Subscription{s}))
	return s
}

func (d noticeDesk) queue(run NewRun) (id int64) {
	run.JobKey = "noop"
	d.transact(func(tx *sql.Tx) (err error) {
		id, err = d.Enqueue(d.t.Context(), tx, run)
		return err
	})
	return id
}

func (d noticeDesk) finish(id int64, result Result) {
	d.t.Helper()
	d.transact(func(tx *sql.Tx) error {
		runs, err := selectRuns(d.t.Context(), tx, "WHERE id = ?", id)
		if err != nil {
			return err
		}
		e := d.endingOf(runs[0], result, "because")
		e.retry = result == Aborted
		return d.end(d.t.Context(), tx, []ending{e})
	})
}

// run queues and ends a run of schedule for each result.
func (d noticeDesk) run(schedule string, results ...Result) {
	d.t.Helper()
	for _, result := range results {
		d.finish(d.queue(NewRun{Schedule: schedule, Cause: CauseCron}), result)
	}
}

func (d noticeDesk) claim() *notify.Batch {
	d.t.Helper()
	batch, err := d.ClaimNotices(d.t.Context(), "ops", time.Minute)
	d.must(err)
	return batch
}

// hears takes delivery of what is due, and fails unless that is want.
func (d noticeDesk) hears(want ...string) []notify.Notice {
	d.t.Helper()
	var notices []notify.Notice
	if batch := d.claim(); batch != nil {
		d.must(d.NoticesSent(d.t.Context(), batch, 0, time.Hour))
		notices = batch.Notices
	}
	var got []string
	for _, n := range notices {
		got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %s x%d", n.Schedule, n.Event, n.Count), " x1"))
	}
	if !slices.Equal(got, want) {
		d.t.Fatalf("heard %q, want %q", got, want)
	}
	return notices
}

func (d noticeDesk) holds(rows int) {
	d.t.Helper()
	if got := testbed.Rows(d.t, d.db, "SELECT subject, target, event, unsent FROM notice"); len(got) != rows {
		d.t.Fatalf("notice holds %q, want %d rows", got, rows)
	}
}
