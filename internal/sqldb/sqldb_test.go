package sqldb_test

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

func TestInstantsAreUTCWhateverTheServersZone(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		dialect := sqldb.DialectOf(db)
		testbed.Exec(t, db, "CREATE TABLE t (given DATETIME(3), absent DATETIME(3), now DATETIME(3), earlier DATETIME(3))")
		want := time.Date(2027, 3, 14, 2, 30, 0, 123e6, time.FixedZone("", 8*3600))
		before := time.Now().Add(-time.Second)
		testbed.Exec(t, db, "INSERT INTO t VALUES (?, ?, "+dialect.Now()+", "+dialect.NowPlus("?")+")", sqldb.At(want), sqldb.Time{}, -1500)

		var given, absent, now, earlier time.Time
		err := db.QueryRowContext(t.Context(), "SELECT * FROM t").Scan(sqldb.Into(&given), sqldb.Into(&absent), sqldb.Into(&now), sqldb.Into(&earlier))
		if err != nil || !given.Equal(want) || !absent.IsZero() {
			t.Errorf("read %v and %v, %v", given, absent, err)
		}
		if now.Before(before) || now.After(time.Now()) || now.Sub(earlier) != 1500*time.Millisecond {
			t.Errorf("the database's clock gave %v and %v", now, earlier)
		}
	})
}

func TestUsersCodeReadsAndWritesDatesInItsZone(t *testing.T) {
	zone := time.FixedZone("+08:00", 8*3600)
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.OpenWith(t, sqldb.Options{UserZone: zone})
		want := time.Date(2027, 1, 1, 16, 0, 0, 0, time.UTC)
		testbed.Exec(t, db, "CREATE TABLE t (at DATETIME)")
		testbed.Exec(t, db, "INSERT INTO t VALUES (?)", want)
		if got := testbed.Value[time.Time](t, db, "SELECT at FROM t WHERE at = '2027-01-02 00:00:00'"); !got.Equal(want) {
			t.Errorf("read %v", got)
		}
	})
}

func TestSQLiteTakesAnOffsetThatIsNotWholeHours(t *testing.T) {
	db := testbed.NewDatabase(t, testbed.SQLite).OpenWith(t, sqldb.Options{UserZone: time.FixedZone("+05:30", 5*3600+1800)})
	if got := testbed.Value[string](t, db, "SELECT ?", time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)); got != "2027-01-01 05:30:00" {
		t.Errorf("got %s", got)
	}
}

func TestACancelledStatementIsKilledOnTheServer(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		testbed.Exec(t, db, "CREATE TABLE t (n INT)")
		running := func() bool {
			return testbed.Value[bool](t, db, "SELECT COUNT(*) > 0 FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'INSERT%'")
		}
		// A lock wait, unlike SLEEP, never notices that its client has gone.
		blocker, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := blocker.ExecContext(t.Context(), "DELETE FROM t"); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() {
			_, err := db.ExecContext(ctx, "INSERT INTO t VALUES (1)")
			done <- err
		}()
		testbed.Eventually(t, "the statement starts", running)
		cancel()
		if err := errors.Join(<-done, blocker.Rollback()); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		testbed.Eventually(t, "the statement ends", func() bool { return !running() })
		if n := testbed.Value[int](t, db, "SELECT COUNT(*) FROM t"); n != 0 {
			t.Error("the cancelled statement committed")
		}
	})
}

func TestKillOwnerEndsOnlyThatOwnersConnections(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		owner := sqldb.NewOwner()
		begin := func(db *sql.DB) *sql.Tx {
			tx, err := db.BeginTx(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			return tx
		}
		db := database.Open(t)
		lost, live := begin(database.OpenWith(t, sqldb.Options{Owner: owner})), begin(db)
		if err := sqldb.KillOwner(t.Context(), db, owner); err != nil {
			t.Fatal(err)
		}
		if lostErr, liveErr := lost.Commit(), live.Commit(); lostErr == nil || liveErr != nil {
			t.Errorf("the lost owner's commit gave %v, the live one's %v", lostErr, liveErr)
		}
	})
}

func TestTransactRepeatsAfterADeadlock(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		testbed.Exec(t, db, "CREATE TABLE t (id INT PRIMARY KEY, n INT)")
		testbed.Exec(t, db, "INSERT INTO t VALUES (0, 0), (1, 0)")
		var tries atomic.Int32
		bothHold := make(chan struct{})
		var group errgroup.Group
		for first := range 2 {
			group.Go(func() error {
				return sqldb.Transact(t.Context(), db, func(tx *sql.Tx) error {
					_, err := tx.ExecContext(t.Context(), "UPDATE t SET n = n + 1 WHERE id = ?", first)
					if tries.Add(1) == 2 {
						close(bothHold)
					}
					<-bothHold
					if err == nil {
						_, err = tx.ExecContext(t.Context(), "UPDATE t SET n = n + 1 WHERE id = ?", 1-first)
					}
					return err
				})
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		if sum := testbed.Value[int](t, db, "SELECT SUM(n) FROM t"); sum != 4 || tries.Load() < 3 {
			t.Errorf("sum %d after %d tries, want 4 after a repeat", sum, tries.Load())
		}
	})
}

func TestDuplicatesAreRecognised(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		testbed.Exec(t, db, "CREATE TABLE t (id INT PRIMARY KEY, code INT NOT NULL UNIQUE)")
		testbed.Exec(t, db, "INSERT INTO t VALUES (1, 1)")
		for values, want := range map[string]bool{"1, 2": true, "2, 1": true, "2, NULL": false} {
			if _, err := sqldb.Exec(t.Context(), db, "INSERT INTO t VALUES ("+values+")"); err == nil || sqldb.IsDuplicate(err) != want {
				t.Errorf("%s: got %v", values, err)
			}
		}
	})
}

func TestANewSQLiteFileIsNotWorldReadable(t *testing.T) {
	database := testbed.SQLiteIn(t.TempDir() + "/a b?#%41")
	testbed.Exec(t, database.Open(t), "CREATE TABLE t (n INT)")
	for _, suffix := range []string{"", "-wal"} {
		info, err := os.Stat(strings.TrimPrefix(database.URL, "sqlite:") + suffix)
		if err != nil {
			t.Fatal(err)
		}
		if info.Mode()&0o007 != 0 {
			t.Errorf("%s has mode %s", info.Name(), info.Mode())
		}
	}
}

func TestACommitOnAStalledNetworkEndsWithItsContext(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.MariaDB)
	proxy := testbed.NewProxy(t, database.Addr)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := sqldb.Transact(ctx, database.Via(proxy.Addr).Open(t), func(*sql.Tx) error {
		proxy.Stall(true)
		time.AfterFunc(300*time.Millisecond, cancel)
		return nil
	})
	if err == nil || ctx.Err() == nil {
		t.Errorf("got %v before the context ended", err)
	}
}
