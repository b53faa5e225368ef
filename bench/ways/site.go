package main

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/migrations"
)

const (
	samples = 5
	config  = `database: %q
timezone: UTC
listen: %s
file_store: files
tokens: [{name: ops, role: admin, token: ` + rig.Token + `}]
servers: {drop: {url: "file://%s/files"}}
feeds: {items: {table: item, mode: snapshot, key: [id], sources: [{name: all, server: drop, path: items.csv, settle: 0s, scope: {}}]}}
imports: {items: {table: item}}
exports: {items: {query: SELECT * FROM item}}
`
)

// A site is a serving node, with one table that is loaded, imported into and exported.
type site struct {
	*rig.Rig
	engine testbed.Engine
	db     *sql.DB
	dir    string
	url    string
	daemon *testbed.Process
	items  []byte // the file
}

func serve(ctx context.Context, r *rig.Rig, engine testbed.Engine) (*site, error) {
	database, err := r.Database(ctx, engine)
	if err != nil {
		return nil, err
	}
	port, err := testbed.FreePort()
	if err != nil {
		return nil, err
	}
	listen := fmt.Sprint("127.0.0.1:", port)
	s := &site{Rig: r, engine: engine, dir: filepath.Join(r.Dir, string(engine)), url: "http://" + listen}
	if s.db, err = database.Connect(sqldb.Options{}); err != nil {
		return nil, err
	}
	_, err = migrations.Apply(ctx, s.db)
	err = errors.Join(err, os.MkdirAll(filepath.Join(s.dir, "files"), 0o700),
		os.WriteFile(filepath.Join(s.dir, "schedulerd.yaml"), fmt.Appendf(nil, config, database.URL, listen, s.dir), 0o600),
		s.exec(ctx, "CREATE TABLE item (id BIGINT PRIMARY KEY, name VARCHAR(40), price DOUBLE)"),
		s.exec(ctx, `INSERT INTO schedule (name, cron, job_key, params) VALUES
			('noop', '@yearly', 'noop', NULL), ('nothing', '@yearly', 'nothing', NULL), ('feed', '@yearly', 'ingest', '{"feed": "items", "force": true}')`))
	if err != nil {
		return nil, err
	}
	if s.daemon, err = testbed.StartProcess(s.command(ctx, "serve")); err != nil {
		return nil, err
	}
	return s, s.daemon.Await(ctx, func() bool {
		_, err := rig.Get(ctx, s.url+"/readyz")
		return err == nil
	})
}

func (s *site) close() error {
	s.daemon.Kill()
	return s.db.Close()
}

func (s *site) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Binary, args...) //nolint:gosec // the binary under test
	cmd.Dir = s.dir
	return cmd
}

func (s *site) exec(ctx context.Context, statement string) error {
	_, err := sqldb.Exec(ctx, s.db, statement)
	return err
}

func (s *site) writeItems(rows int) error {
	s.items = []byte("id,name,price\n")
	for id := 1; id <= rows; id++ {
		s.items = fmt.Appendf(s.items, "%d,保温杯 %d,%d.5\n", id, id*7919%1000, id%977)
	}
	return os.WriteFile(filepath.Join(s.dir, "files/items.csv"), s.items, 0o600)
}

func (s *site) call(args ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := rig.Time(s.command(ctx, args...))
		return err
	}
}

func (s *site) insert(row string) func(context.Context) error {
	return func(ctx context.Context) error { return s.exec(ctx, "INSERT INTO "+row) }
}

func (s *site) post(path, contentType, body string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := rig.Request(ctx, http.MethodPost, s.url+path, contentType, strings.NewReader(body))
		return err
	}
}

func (s *site) upload(path, businessType string) func(context.Context) error {
	return func(ctx context.Context) error {
		return rig.Upload(ctx, s.url+path, businessType, "items.csv", bytes.NewReader(s.items))
	}
}

// timeWays reports the median time of each way.
func (s *site) timeWays(ctx context.Context, w work, rows int) error {
	var first time.Duration
	for i, way := range w.ways {
		times := make([]time.Duration, samples)
		for sample := range times {
			var err error
			if times[sample], err = s.timeOnce(ctx, w, way, rows); err != nil {
				return fmt.Errorf("%s: %w", way.name, err)
			}
		}
		took := rig.Percentile(times, 50)
		if i == 0 {
			first = took
		}
		s.Compare(fmt.Sprintf("%s: %s, by %s", s.engine, w.name, way.name), took, w.ways[0].name, first, 0)
	}
	return nil
}

func (s *site) timeOnce(ctx context.Context, w work, way way, rows int) (time.Duration, error) {
	var last int64
	err := s.db.QueryRowContext(ctx, "SELECT COALESCE(MAX(id), 0) FROM job_instance").Scan(&last)
	if err == nil && w.fills {
		err = s.exec(ctx, sqldb.DialectOf(s.db).Pick("TRUNCATE item", "DELETE FROM item"))
	}
	start := time.Now()
	if err == nil {
		err = way.ask(ctx)
	}
	var result, message string
	for ; err == nil && result == ""; time.Sleep(time.Millisecond + time.Since(start)/50) {
		err = s.db.QueryRowContext(ctx, "SELECT COALESCE(MAX(result), ''), COALESCE(MAX(message), '') FROM job_instance WHERE id > ?", last).Scan(&result, &message)
	}
	took := time.Since(start)
	if err == nil && (result != "completed" || rows > 0 && !strings.Contains(message, fmt.Sprint(rows, " read, ", rows))) {
		err = fmt.Errorf("the run ended %s: %s", result, message)
	}
	return took, err
}
