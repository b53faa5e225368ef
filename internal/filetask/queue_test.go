package filetask_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/testbed"
)

func (c *centre) storedFiles() (n int) {
	for _, err := range c.options.Files.List(c.t.Context(), "tasks") {
		c.must(err)
		n++
	}
	return n
}

func TestTheSameTaskIDGivesTheSameTaskOnlyToItsOwner(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, products)
		submit := func(taskID, user string) (bool, error) {
			r := upload("notes", notes(1))
			r.TaskID, r.UserID = taskID, user
			_, created, err := c.Submit(t.Context(), r)
			return created, err
		}
		var made atomic.Int32
		var racing sync.WaitGroup
		for range 6 {
			racing.Go(func() {
				if created, err := submit("t1", "li"); err != nil {
					t.Error(err)
				} else if created {
					made.Add(1)
				}
			})
		}
		racing.Wait()
		if made.Load() != 1 || c.storedFiles() != 1 {
			t.Errorf("%d tasks and %d files were made", made.Load(), c.storedFiles())
		}
		c.wantRows("SELECT COUNT(*) FROM job_instance", "1")
		for _, other := range []string{"wu", "LI", "li "} {
			if _, err := submit("t1", other); !errors.Is(err, filetask.ErrTaken) {
				t.Errorf("%q: got %v", other, err)
			}
			if tasks, err := c.List(t.Context(), filetask.Filter{UserID: other}); err != nil || len(tasks) > 0 {
				t.Errorf("%q sees %v, %v", other, tasks, err)
			}
		}
		if created, err := submit("T1", "wu"); !created {
			t.Errorf("T1 is another task than t1: %v", err)
		}
	})
}

func TestMaxQueuedHoldsUnderARush(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, products+"max_queued: 3")
		var racing sync.WaitGroup
		for range 8 {
			racing.Go(func() {
				if _, _, err := c.Submit(t.Context(), upload("notes", notes(1))); err != nil && !errors.Is(err, filetask.ErrQueueFull) {
					t.Error(err)
				}
			})
		}
		racing.Wait()
		c.wantRows("SELECT COUNT(*) FROM file_task", "3")
		if _, err := c.Upload(t.Context(), "a", iotest.ErrReader(errors.New("it was read"))); !errors.Is(err, filetask.ErrQueueFull) || c.storedFiles() != 3 {
			t.Errorf("got %v, and %d files", err, c.storedFiles())
		}
	})
}

func TestARefusedRequestLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products+"  small: {table: note, max_unpacked: 1KB}\nmax_upload: 8KB")
	with := func(change func(*filetask.Request)) filetask.Request {
		r := upload("notes", notes(1))
		change(&r)
		return r
	}
	for name, test := range map[string]struct {
		request filetask.Request
		want    error
	}{
		"past max_upload":   {upload("notes", strings.Repeat("x", 8<<10+1)), filetask.ErrTooLarge},
		"past max_unpacked": {upload("small", c.edited(notes(1))), filetask.ErrTooLarge},
		"empty":             {upload("notes", ""), filetask.ErrInvalid},
		"unknown":           {upload("Notes", "a"), filetask.ErrUnknownType},
		"no business_data":  {upload("prices", "a"), filetask.ErrInvalid},
		"no file":           {with(func(r *filetask.Request) { r.File = nil }), filetask.ErrInvalid},
		"no user":           {with(func(r *filetask.Request) { r.UserID = "" }), filetask.ErrInvalid},
		"a slash":           {with(func(r *filetask.Request) { r.TaskID = "a/b" }), filetask.ErrInvalid},
		"a long id":         {with(func(r *filetask.Request) { r.TaskID = strings.Repeat("x", 191) }), filetask.ErrInvalid},
		"a long ext":        {with(func(r *filetask.Request) { r.Ext = make([]byte, 64<<10) }), filetask.ErrInvalid},
		"a cut upload": {with(func(r *filetask.Request) {
			r.File = io.MultiReader(r.File, iotest.ErrReader(io.ErrUnexpectedEOF))
		}), io.ErrUnexpectedEOF},
	} {
		if _, _, err := c.Submit(t.Context(), test.request); !errors.Is(err, test.want) || c.storedFiles() != 0 {
			t.Errorf("%s: got %v and %d files, want %v", name, err, c.storedFiles(), test.want)
		}
	}
	c.wantRows("SELECT COUNT(*) FROM file_task", "0")
}

func TestImportsOfOneTypeTakeTurnsInOrderOfArrival(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, paced("")+"\nexports: {one: {query: SELECT 1}}").start()
		blocker := c.submit(upload("notes", notes(4)))
		var ids []string
		for n := 21; n <= 24; n++ {
			ids = append(ids, c.submit(upload("notes", fmt.Sprintf("n\n%d\n", n))))
		}
		c.awaitWritten(blocker, 3)
		c.wantEnding(c.do(export("one", "")), completed, "1 exported")

		waiting, err := c.Cancel(t.Context(), ids[1])
		c.must(err)
		c.wantEnding(waiting, failed, "cancelled; nothing was written")
		if _, err := c.Cancel(t.Context(), ids[1]); !errors.Is(err, filetask.ErrFinished) {
			t.Errorf("a second cancel: %v", err)
		}
		c.wantRows("SELECT COUNT(*) FROM note", "3")
		_, err = c.Cancel(t.Context(), blocker)
		c.must(err)
		c.awaitEnd(ids[3])
		c.wantRows("SELECT n FROM note ORDER BY id", "1", "2", "3", "21", "23", "24")
	})
}

func TestAnApplicationQueuesTasksByPlainInsert(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, products+"exports: {one: {query: SELECT 1}}").start()
		c.must(c.options.Files.Put(t.Context(), "app/1.csv", strings.NewReader(notes(2))))
		testbed.Exec(t, c.db, "INSERT INTO file_task (task_id, user_id, task_type, business_type) VALUES ('bare', '7', 'export', 'one')")
		tests := []struct{ kind, businessType, data, url, status, message string }{
			{"import", "notes", "", "app/1.csv", completed, "2 imported"},
			{"import", "notes", "", "", failed, "an import needs a file"},
			{"import", "notes", "", "../1.csv", failed, "its key in the file store"},
			{"import", "notes", "", "https://files.example/1.csv", failed, "its key in the file store"},
			{"import", "notes", "", "app/2.csv", failed, "app/2.csv is not in the file store"},
			{"import", "nothing", "", "", failed, `there is no import with business_type "nothing"`},
			{"EXPORT", "one", "", "", failed, "must be import or export"},
			{"export", "one", "{oops", "", failed, "must be a JSON object"},
		}
		for i, test := range tests {
			testbed.Exec(t, c.db, "INSERT INTO file_task (task_id, user_id, task_type, business_type, business_data, url) VALUES (?, '7', ?, ?, ?, ?)",
				fmt.Sprint(i), test.kind, test.businessType, test.data, test.url)
		}
		var nodes sync.WaitGroup
		for range 3 {
			nodes.Go(func() {
				if err := c.Sweep(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		nodes.Wait()
		c.wantEnding(c.awaitEnd("bare"), completed, "1 exported")
		for i, test := range tests {
			c.wantEnding(c.awaitEnd(fmt.Sprint(i)), test.status, test.message)
		}
		c.wantRows("SELECT COUNT(*), COUNT(DISTINCT task_id) FROM job_instance", "7|7")
	})
}

func TestATypeThatOnlyAnotherNodeHasIsLeftToIt(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), "exports: {one: {query: SELECT 1}}").start()
	options := c.options
	options.Settings = filetask.Settings{}
	older, err := filetask.New(options)
	c.must(err)
	testbed.Exec(t, c.db, "INSERT INTO file_task (task_id, user_id, task_type, business_type) VALUES ('t', '7', 'export', 'one')")
	c.must(older.Sweep(t.Context()))
	c.must(c.Sweep(t.Context()))
	c.wantEnding(c.awaitEnd("t"), completed, "1 exported")
}

func TestARowInAnApplicationsOwnSpellingHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), `exports: {year: {query: "SELECT SUBSTR(:now, 1, 2) AS century"}}`).start()
	testbed.Exec(t, c.db, `INSERT INTO file_task (task_id, user_id, task_type, business_type, created_time, modified_time)
		VALUES ('odd', '7', 'export', 'year', '2027-01-04T10:00:00Z', 1799056800000)`)
	c.must(c.Sweep(t.Context()))
	c.wantResult(c.awaitEnd("odd"), "century", "20")
}
