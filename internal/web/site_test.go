package web_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/schedulerd/internal/config"
	"example.com/schedulerd/internal/daemon"
	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

const secretSuffix = "-0123456789abcdef"

// "upper" and "padded" differ from alice only in ways that a database's collation may ignore.
//
//nolint:gosec // They open only a test's own server.
const tokens = `
tokens:
  - {name: root, token: admin-0123456789abcdef, role: admin}
  - {name: watcher, token: viewer-0123456789abcdef, role: viewer}
  - {name: alice, token: alice-0123456789abcdef, role: user}
  - {name: bob, token: bob-0123456789abcdef, role: user}
  - {name: ALICE, token: upper-0123456789abcdef, role: user}
  - {name: "alice ", token: padded-0123456789abcdef, role: user}
  - {name: shop, token: service-0123456789abcdef, role: service}
  - {name: billing, token: limited-0123456789abcdef, role: service, types: [invoices]}
`

const entries = `
timezone: Asia/Shanghai
listen: 127.0.0.1:0
servers: {here: {url: "file://FOLDER"}}
feeds:
  stock:
    table: product
    mode: upsert
    key: [sku]
    sources: [{name: daily, server: here, path: stock.csv, settle: 0s}]
imports:
  products: {table: product, key: [sku], set: {owner: ":user_id"}}
  slow: {table: product, key: [sku], batch_size: 1, batch_pause: 1h}
exports:
  products: {query: "SELECT sku FROM product WHERE owner = :user_id"}
  invoices: {query: "SELECT 1 AS one"}
`

// A site is a whole node, serving on loopback.
type site struct {
	*testing.T
	url, dir string
	db       *sql.DB
	client   *http.Client
	reload   chan os.Signal
	stop     func()
}

func startSite(t *testing.T, database testbed.Database, settings string) *site {
	t.Helper()
	s := &site{T: t, dir: t.TempDir(), db: database.Migrated(t), reload: make(chan os.Signal, 1)}
	s.client = &http.Client{
		Transport:     &http.Transport{ExpectContinueTimeout: testbed.Patience},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	testbed.Exec(t, s.db, "CREATE TABLE product (sku VARCHAR(20) NOT NULL PRIMARY KEY, price INT, owner "+
		sqldb.DialectOf(s.db).Pick("VARBINARY(20)", "TEXT")+")")
	s.write("schedulerd.yaml", "database: "+database.URL+strings.Replace(entries, "FOLDER", s.dir, 1)+settings)
	cfg, err := config.Load(filepath.Join(s.dir, "schedulerd.yaml"))
	must(t, err)
	d, err := daemon.New(cfg, daemon.Options{Version: "test", Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))})
	must(t, err)

	ctx, stop := context.WithCancel(context.Background())
	ready, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- d.Serve(ctx, daemon.ServeOptions{Reload: s.reload, Ready: func(url string) { ready <- url }})
	}()
	select {
	case s.url = <-ready:
	case err := <-ended:
		t.Fatal(err)
	}
	s.stop = stop
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		_, err := sqldb.Exec(context.Background(), s.db, "UPDATE job_instance SET cancel_requested = 1 WHERE state <> 'over'") // or stopping waits
		stop()
		must(t, errors.Join(err, <-ended, d.Close()))
	})
	return s
}

func startSQLiteSite(t *testing.T, settings string) *site {
	t.Parallel()
	return startSite(t, testbed.NewDatabase(t, testbed.SQLite), settings)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) write(name, text string) {
	must(s.T, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600)) //nolint:gosec // In the test's own folder.
}

type answer struct {
	status int
	header http.Header
	body   string
}

// request makes "METHOD /path" with who's token, if who is not "".
func (s *site) request(who, route string, body io.Reader, headers ...string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequestWithContext(s.Context(), method, s.url+path, body)
	must(s.T, err)
	if who != "" {
		r.Header.Set("Authorization", "Bearer "+who+secretSuffix)
	}
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	return r
}

func (s *site) do(r *http.Request) answer {
	s.Helper()
	response, err := s.client.Do(r)
	must(s.T, err)
	body, err := io.ReadAll(response.Body)
	must(s.T, err)
	must(s.T, response.Body.Close())
	return answer{response.StatusCode, response.Header, string(body)}
}

func (s *site) send(who, route, body string, headers ...string) answer {
	s.Helper()
	return s.do(s.request(who, route, strings.NewReader(body), headers...))
}

// want fails the test unless the answer has the status, and each text in its body.
func (s *site) want(a answer, status int, texts ...string) answer {
	s.Helper()
	if a.status != status {
		s.Fatalf("got %d, want %d: %.500s", a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			s.Fatalf("%q is not in: %.2000s", text, a.body)
		}
	}
	return a
}

func decode[T any](s *site, a answer) (value T) {
	s.Helper()
	must(s.T, json.Unmarshal([]byte(a.body), &value))
	return value
}

// formOf makes a multipart body of name=value parts, in order.
func formOf(t *testing.T, parts ...string) (body, contentType string) {
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	for _, part := range parts {
		name, value, _ := strings.Cut(part, "=")
		if name != "file" {
			must(t, form.WriteField(name, value))
			continue
		}
		file, err := form.CreateFormFile(name, "商品 清单.csv")
		must(t, err)
		_, err = io.WriteString(file, value)
		must(t, err)
	}
	must(t, form.Close())
	return buffer.String(), form.FormDataContentType()
}

func (s *site) upload(who string, parts ...string) answer {
	s.Helper()
	body, contentType := formOf(s.T, parts...)
	return s.send(who, "POST /api/v1/file-tasks", body, "Content-Type", contentType)
}

func (s *site) awaitTask(taskID, state string) (task ops.Task) {
	s.Helper()
	testbed.Eventually(s.T, taskID+" to be "+state, func() bool {
		task = decode[ops.Task](s, s.want(s.send("admin", "GET /api/v1/file-tasks/"+taskID, ""), 200))
		return task.State == state
	})
	return task
}

func (s *site) awaitRun(id, state string) (run ops.Run) {
	s.Helper()
	testbed.Eventually(s.T, "run "+id+" to be "+state, func() bool {
		run = decode[ops.Run](s, s.want(s.send("admin", "GET /api/v1/instances/"+id, ""), 200))
		return run.State == state
	})
	return run
}
