package ingest_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/registry"
)

func TestWithWaitEachSourceLoadsAsItArrives(t *testing.T) {
	b := onSQLite(t)
	b.feed.Wait = new(time.Minute)
	b.feed.Sources = []ingest.Source{
		{Name: "early", Options: ingest.Options{Path: "early.csv", Scope: map[string]string{"vendor": "1"}}},
		{Name: "late", Options: ingest.Options{Path: "late.csv", Scope: map[string]string{"vendor": "2"}}},
	}
	b.put("early.csv", "code,name", "a,early")
	wait := b.start(t.Context())
	testbed.Eventually(t, "one source is loaded and the other waits", func() bool {
		return strings.Join(testbed.Rows(t, b.db, "SELECT outcome FROM ingest_source ORDER BY source"), " ") == "loaded waiting"
	})
	b.awaitProgress("waiting for late (late.csv)")
	b.put("late.csv", "code,name", "b,late")
	_, err := wait()
	b.must(err)
	b.wantCells("a|early", "b|late")
}

func TestOnlyTheDeadlineFailsALateFileAndACancelEndsTheWait(t *testing.T) {
	b := onSQLite(t)
	b.feed.Wait = new(200 * time.Millisecond)
	b.wantFailure("has no file cells.csv, after waiting 200ms")
	b.feed.Optional = new(true)
	b.wantOutcome(ingest.Absent)

	b.feed.Wait = new(time.Hour)
	ctx, cancel := context.WithCancelCause(t.Context())
	wait := b.start(ctx)
	b.awaitProgress("waiting for hw")
	cancel(registry.ErrCancelled)
	if _, err := wait(); !errors.Is(err, registry.ErrCancelled) {
		t.Errorf("got %v", err)
	}
	b.wantRows("SELECT outcome, reason FROM ingest_source", "failed|the run was cancelled")
}

func TestAFileIsReadOnceItHasStoppedChanging(t *testing.T) {
	b := onSQLite(t)
	b.feed.Settle = new(time.Second)
	ahead := time.Now().Add(8 * time.Hour) // as from a server whose clock is in another zone
	b.putAt(ahead, "cells.csv", "code,name", "a,1")
	wait := b.start(t.Context())
	b.awaitProgress("to be complete")
	b.putAt(ahead, "cells.csv", "code,name", "a,1", "b,2")
	_, err := wait()
	b.must(err)
	b.wantCells("a|1", "b|2")
}

func TestAFileThatKeepsGrowingIsNeverLoaded(t *testing.T) {
	b := onSQLite(t)
	b.put("cells.csv", "code,name", "a,old")
	b.load()
	b.feed.Settle = new(500 * time.Millisecond)
	ctx, stop := context.WithCancel(t.Context())
	var growing sync.WaitGroup
	defer growing.Wait()
	defer stop()
	grow := func(rows int) { b.putAt(time.Now().Add(time.Hour), "cells.csv", cells(rows, "new")...) }
	grow(1)
	growing.Go(func() {
		for rows, tick := 2, time.Tick(10*time.Millisecond); ctx.Err() == nil; rows++ {
			<-tick
			grow(rows)
		}
	})
	b.wantFailure("cells.csv is still being written")
	b.wantCells("a|old")
}

func TestADoneFileVouchesOnlyForAFileThatIsNoNewer(t *testing.T) {
	b := onSQLite(t)
	b.feed.Path, b.feed.Pick, b.feed.DoneFile, b.feed.Settle = "part*", ingest.PickAll, "{stem}.ok", new(time.Hour)
	now := time.Now()
	for name, row := range map[string]string{"part1.csv": "a,1", "part2.csv": "b,2"} {
		b.putAt(now, name, "code,name", row)
	}
	b.putAt(now, "part1.ok")
	b.wantFailure("part2.csv is there, but its done file part2.ok is not")
	b.putAt(now, "part2.ok")
	b.wantLoad(ingest.Counts{Read: 2, Inserted: 2})

	b.putAt(now.Add(time.Minute), "part2.csv", "code,name", "b,half written")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b.start(ctx)
	b.awaitProgress("waiting for part2.csv to be complete")
	b.wantCells("a|1", "b|2")
}

func TestMaxAgeFailsASourceThatHasGoneStale(t *testing.T) {
	b := onSQLite(t)
	b.feed.Path, b.feed.Pick, b.feed.MaxAge = "*.csv", ingest.PickNewest, new(26*time.Hour)
	b.putAt(today.Add(-25*time.Hour), "1.csv", "code,name", "a,1")
	b.feed.Settle = new(time.Duration)
	b.wantOutcome(ingest.Loaded)
	_, err := b.try(t.Context(), ingest.Request{Date: today.AddDate(0, 0, 1)})
	wantError(t, err, "1.csv, is 49h0m0s old, and max_age is 26h")
}

func TestNamesThatDoNotSortByTimeNeverPinAnOldFile(t *testing.T) {
	b := onSQLite(t)
	b.feed.Path, b.feed.Pick = "cells_*.csv", ingest.PickNewest
	for _, day := range []string{"31012027", "01022027"} {
		b.put("cells_"+day+".csv", "code,name", "a,"+day)
		b.load()
		b.wantCells("a|" + day)
	}

	b.feed.Path = "hw_*.csv"
	b.put("hw_test.csv", "code,name", "a,stray")
	b.load()
	b.put("hw_20270202.csv", "code,name", "a,real")
	b.wantFailure("hw_test.csv is last by name, but hw_20270202.csv was written later", "narrow the wildcard")
	b.must(os.Remove(filepath.Join(b.dir, "hw_test.csv")))
	b.load()
	b.wantCells("a|real")

	b.feed.Path, b.feed.Pick, b.feed.Mode = "up_*.csv", "", table.Upsert
	b.put("up_31-Dec-2026.csv", "code,name", "a,older")
	b.put("up_01-Jan-2027.csv", "code,name", "a,newer")
	b.load()
	b.wantCells("a|newer")
}

func TestAFileDatedInTheFutureDoesNotShutOutTheNext(t *testing.T) {
	b := onSQLite(t)
	b.feed.Settle = new(time.Millisecond)
	b.putAt(time.Now().AddDate(5, 0, 0), "cells.csv", "code,name", "a,1")
	b.load()
	b.put("cells.csv", "code,name", "a,2")
	b.load()
	b.wantCells("a|2")
}
