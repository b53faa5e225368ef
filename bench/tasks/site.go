package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/migrations"
)

const (
	createTable = `CREATE TABLE product (
		id BIGINT NOT NULL PRIMARY KEY, sku VARCHAR(32) NOT NULL, name VARCHAR(100) NOT NULL, city VARCHAR(40),
		price DECIMAL(10,2), stock INT, weight DOUBLE, made_on DATE, updated_at DATETIME, note VARCHAR(100))`

	config = `database: %q
timezone: UTC
listen: %s
tokens: [{name: bench, token: ` + rig.Token + `, role: admin}]
imports:
  products: {table: product, key: [id], rules: {stock: {min: 0}}}
exports:
  products: {query: SELECT * FROM product}
  products_csv: {query: SELECT * FROM product, format: csv}
  tenfold: {query: SELECT product.* FROM ten STRAIGHT_JOIN product}
`
)

// A site is one installation: a fresh database with an empty product table, and a config for it.
type site struct {
	*rig.Rig
	files  *inputs
	engine testbed.Engine
	db     *sql.DB
	dir    string
	listen string
}

func newSite(ctx context.Context, r *rig.Rig, engine testbed.Engine, files *inputs) (*site, error) {
	database, err := r.Database(ctx, engine)
	if err != nil {
		return nil, err
	}
	port, err := testbed.FreePort()
	if err != nil {
		return nil, err
	}
	s := &site{Rig: r, files: files, engine: engine, listen: fmt.Sprint("127.0.0.1:", port)}
	if s.dir, err = os.MkdirTemp(r.Dir, "site"); err != nil {
		return nil, err
	}
	if err := os.WriteFile(s.path("schedulerd.yaml"), fmt.Appendf(nil, config, database.URL, s.listen), 0o600); err != nil {
		return nil, err
	}
	if s.db, err = database.Connect(sqldb.Options{}); err != nil {
		return nil, err
	}
	if _, err = migrations.Apply(ctx, s.db); err == nil {
		_, err = s.db.ExecContext(ctx, createTable)
	}
	return s, err
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Binary, args...) //nolint:gosec // the built schedulerd
	cmd.Dir = s.dir
	return cmd
}

// counts are the rows that a task should report.
type counts struct{ good, bad int }

// task times a command that runs a file task, and holds the task's own counts against want.
func (s *site) task(ctx context.Context, want counts, args ...string) (rig.Measure, error) {
	cmd := s.command(ctx, args...)
	if want.good == 0 { // the task fails, as it should
		cmd = exec.CommandContext(ctx, "sh", slices.Concat([]string{"-c", `"$@"; test $? = 1`, "sh"}, cmd.Args)...) //nolint:gosec // as above
		cmd.Dir = s.dir
	}
	m, err := rig.Time(cmd)
	if err != nil {
		return m, err
	}
	var got counts
	err = s.db.QueryRowContext(ctx, "SELECT rows_read - rows_rejected, rows_rejected FROM file_task ORDER BY id DESC LIMIT 1").Scan(&got.good, &got.bad)
	if err == nil && got != want {
		err = fmt.Errorf("the task counted %+v, not %+v", got, want)
	}
	return m, err
}

// fastest is the best of three runs of a task that can be repeated.
func (s *site) fastest(ctx context.Context, want counts, args ...string) (best rig.Measure, err error) {
	for i := range 3 {
		m, err := s.task(ctx, want, args...)
		if err != nil {
			return m, err
		}
		if i == 0 || m.Wall < best.Wall {
			best = m
		}
	}
	return best, nil
}

// report gives a case's time beside its peer's, with its peak memory beside the limit.
func (s *site) report(name string, m rig.Measure, peerName string, peer time.Duration, must float64) {
	const limitMB = 150
	s.Compare(name, m.Wall, peerName, peer, must)
	s.Add(rig.Row{Case: name + ": peak memory", Ours: fmt.Sprintf("%.0f MB", m.PeakMB), Target: rig.Verdict("150 MB", m.PeakMB <= limitMB)})
}

// insert fills the table by bare 1,000-row INSERTs, each committed, and returns the time that they took.
func (s *site) insert(ctx context.Context, d dataset) (time.Duration, error) {
	var values, statements []string
	for row := range d.all() {
		values = append(values, "('"+strings.Join(row, "','")+"')")
	}
	for batch := range slices.Chunk(values, 1000) {
		statements = append(statements, "INSERT INTO product VALUES "+strings.Join(batch, ","))
	}
	start := time.Now()
	for _, statement := range statements {
		if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}

// scan reads the table and does nothing with it.
func (s *site) scan(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	rows, err := s.db.QueryContext(ctx, "SELECT * FROM product")
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	fields := make([]any, len(kinds))
	for i := range fields {
		fields[i] = new(sql.RawBytes)
	}
	for err == nil && rows.Next() {
		err = rows.Scan(fields...)
	}
	return time.Since(start), errors.Join(err, rows.Err())
}

func (s *site) count(ctx context.Context, from string) (n int, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+from).Scan(&n)
	return n, err
}
