package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

func (s *site) serve(ctx context.Context) (*testbed.Process, error) {
	daemon, err := testbed.StartProcess(s.command(ctx, "serve"))
	if err != nil {
		return nil, err
	}
	return daemon, daemon.Await(ctx, func() bool { return s.request(ctx, http.MethodGet, "/readyz", "", nil) == nil })
}

func (s *site) request(ctx context.Context, method, path, contentType string, body io.Reader) error {
	_, err := rig.Request(ctx, method, "http://"+s.listen+path, contentType, body)
	return err
}

// awaitCount waits until there are at least want rows in from.
func (s *site) awaitCount(ctx context.Context, from string, want int) error {
	if testbed.Poll(ctx, func() bool { n, _ := s.count(ctx, from); return n >= want }) {
		return nil
	}
	n, err := s.count(ctx, from)
	return errors.Join(err, fmt.Errorf("%s has %d rows, not %d", from, n, want))
}

const completedTasks = "file_task WHERE task_status = 'completed'"

// burst queues small exports by each way in, and times them until the last has completed.
func (s *site) burst(ctx context.Context, name string) error {
	const tasks = 300
	if _, err := s.insert(ctx, dataset{rows: smallRows}); err != nil {
		return err
	}
	floor, err := s.bareTasks(ctx, tasks)
	if err != nil {
		return err
	}
	daemon, err := s.serve(ctx)
	if err != nil {
		return err
	}
	defer daemon.Kill()
	for i, way := range []struct {
		name  string
		queue func(context.Context, int) error
	}{{"the API", s.queueByAPI}, {"one INSERT", s.queueBySQL}} {
		start := time.Now()
		if err := way.queue(ctx, tasks); err != nil {
			return err
		}
		if err := s.awaitCount(ctx, completedTasks, tasks*(i+1)); err != nil {
			return err
		}
		s.Compare(name+", by "+way.name, time.Since(start), "a query, a synced file and three commits each", floor, 0)
	}
	return nil
}

// bareTasks does the least that durable exports need: each is queued, started, written and finished.
func (s *site) bareTasks(ctx context.Context, tasks int) (time.Duration, error) {
	if _, err := s.db.ExecContext(ctx, "CREATE TABLE step (n INT)"); err != nil {
		return 0, err
	}
	content := dataset{rows: smallRows}.csv()
	start := time.Now()
	for i := range tasks {
		if _, err := s.scan(ctx); err != nil {
			return 0, err
		}
		file, err := os.Create(s.path(fmt.Sprint("bare", i)))
		if err != nil {
			return 0, err
		}
		_, err = file.Write(content)
		err = errors.Join(err, file.Sync(), file.Close())
		for range 3 {
			err = errors.Join(err, s.insertNumbered(ctx, "step", "(%d)", 1))
		}
		if err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}

func (s *site) queueByAPI(ctx context.Context, tasks int) (err error) {
	for i := 0; i < tasks && err == nil; i++ {
		body := strings.NewReader(`{"task_type": "export", "business_type": "products", "user_id": "bench"}`)
		err = s.request(ctx, http.MethodPost, "/api/v1/file-tasks", "application/json", body)
	}
	return err
}

func (s *site) queueBySQL(ctx context.Context, tasks int) error {
	return s.insertNumbered(ctx, "file_task (task_id, user_id, task_type, business_type)", "('t%d', 'bench', 'export', 'products')", tasks)
}

func (s *site) insertNumbered(ctx context.Context, into, row string, count int) error {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf(row, i)
	}
	_, err := sqldb.Exec(ctx, s.db, "INSERT INTO "+into+" VALUES "+strings.Join(rows, ","))
	return err
}

// lag compares how late every-second schedules start with and without an import running.
func (s *site) lag(ctx context.Context, name string) error {
	const schedules, fires = 20, 5
	const started = "job_instance WHERE job_key = 'noop' AND started_at IS NOT NULL"
	path, _, err := s.files.workbook(ctx, dataset{rows: fullRows})
	if err != nil {
		return err
	}
	if err := s.insertNumbered(ctx, "schedule (name, cron, job_key)", "('s%d', '* * * * * ?', 'noop')", schedules); err != nil {
		return err
	}
	daemon, err := s.serve(ctx)
	if err != nil {
		return err
	}
	defer daemon.Kill()
	if err := s.awaitCount(ctx, started, schedules*fires); err != nil {
		return err
	}
	begin := time.Now()
	for done := 1; time.Since(begin) < fires*time.Second; done++ {
		if err := errors.Join(s.upload(ctx, path), s.awaitCount(ctx, completedTasks, done)); err != nil {
			return err
		}
	}
	end := time.Now()
	// A fire that the import held back counts too, so wait for a later one.
	later := started + " AND scheduled_at > '" + end.UTC().Format("2006-01-02 15:04:05.000") + "'"
	if err := s.awaitCount(ctx, later, schedules); err != nil {
		return err
	}
	idle, err := s.lagBetween(ctx, begin.Add(-time.Hour), begin)
	if err != nil {
		return err
	}
	busy, err := s.lagBetween(ctx, begin, end)
	s.Compare(name, busy, "with no import", idle, 0)
	return err
}

func (s *site) lagBetween(ctx context.Context, from, to time.Time) (time.Duration, error) {
	lags, err := sqldb.Collect(ctx, s.db, func(row sqldb.Row) (time.Duration, error) {
		var due, began time.Time
		err := row.Scan(sqldb.Into(&due), sqldb.Into(&began))
		return began.Sub(due), err
	}, "SELECT scheduled_at, started_at FROM job_instance WHERE job_key = 'noop' AND started_at IS NOT NULL AND scheduled_at BETWEEN ? AND ?",
		sqldb.At(from), sqldb.At(to))
	if err != nil || len(lags) == 0 {
		return 0, errors.Join(err, errors.New("found no runs"))
	}
	return rig.Percentile(lags, 99), nil
}

func (s *site) upload(ctx context.Context, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return rig.Upload(ctx, "http://"+s.listen+"/api/v1/file-tasks", "products", "products.xlsx", bytes.NewReader(content))
}
