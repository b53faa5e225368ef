package filetask_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/filestore"
	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/registry"
)

var shanghai = time.FixedZone("Asia/Shanghai", 8*60*60)

// A centre is a file task service on a real database, with a worker once it is started.
type centre struct {
	*filetask.Service
	t       *testing.T
	db      *sql.DB
	options filetask.Options
	extra   []registry.Definition
	owner   string
	worker  *worker.Worker
	stop    func()
}

// newCentre makes the tables product, for rows with a key, and note, for rows without.
func newCentre(t *testing.T, db testbed.Database, config string, extra ...registry.Definition) *centre {
	t.Helper()
	c := &centre{t: t, db: db.Migrated(t), extra: extra, stop: func() {}}
	files, err := filestore.Open(t.TempDir())
	c.must(err)
	c.options = filetask.Options{Store: store.New(c.db), Files: files, Databases: map[string]*sql.DB{"": c.db}, Zone: shanghai}
	createTables(t, c.db)
	c.configure(config)
	t.Cleanup(func() { c.stop() })
	return c
}

func createTables(t *testing.T, db *sql.DB) {
	id := sqldb.DialectOf(db).Pick("INT AUTO_INCREMENT PRIMARY KEY", "INTEGER PRIMARY KEY")
	testbed.Exec(t, db, `CREATE TABLE product (id `+id+`, sku VARCHAR(20) NOT NULL UNIQUE, name VARCHAR(20),
		price DECIMAL(8,2), barcode VARCHAR(20) UNIQUE, edited_by VARCHAR(40), shop INT)`)
	testbed.Exec(t, db, `CREATE TABLE note (id `+id+`, n INT NOT NULL CHECK (n <> 13), body TEXT)`)
}

func sqlite(t *testing.T) testbed.Database { return testbed.NewDatabase(t, testbed.SQLite) }

func (c *centre) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func readSettings(config string) (settings filetask.Settings, err error) {
	if err := yaml.UnmarshalWithOptions([]byte(config), &settings, yaml.Strict()); err != nil {
		return settings, err
	}
	return settings, settings.Validate()
}

// configure replaces the service, as a restart with another config does.
func (c *centre) configure(config string) {
	c.t.Helper()
	compiledIn, err := registry.New(c.extra...)
	c.must(err)
	c.options.Settings, err = readSettings(config)
	c.must(err)
	c.options.Imports, c.options.Exports = compiledIn.Imports(), compiledIn.Exports()
	c.options.Wake = func() {
		if c.worker != nil {
			c.worker.Wake()
		}
	}
	c.Service, err = filetask.New(c.options)
	c.must(err)
}

// start runs a node until stop, which interrupts its runs at once.
func (c *centre) start() *centre {
	c.t.Helper()
	jobs, err := registry.New(c.Jobs()...)
	c.must(err)
	c.owner = sqldb.NewOwner()
	node := worker.New(worker.Options{
		Store: c.options.Store, JobDB: c.db, Jobs: jobs, Zone: shanghai, Log: slog.New(slog.DiscardHandler), Owner: c.owner,
		Settings: worker.Settings{Workers: 8, ShutdownGrace: new(time.Duration(0))},
	})
	ctx, cancel := context.WithCancel(context.Background())
	c.must(node.Join(ctx))
	var running sync.WaitGroup
	running.Go(func() { _ = node.Run(ctx) })
	// The planner lets in a run that arrived just as the one before it in its lane was ending.
	plans := planner.New(planner.Options{
		Store: c.options.Store, Jobs: jobs, Settings: planner.Settings{Timezone: "Asia/Shanghai"}, Log: slog.New(slog.DiscardHandler), Queued: node.Wake,
	})
	running.Go(func() { _ = plans.Run(ctx) })
	c.worker, c.stop = node, func() { cancel(); running.Wait() }
	return c
}

func upload(businessType, file string) filetask.Request {
	return filetask.Request{Kind: filetask.KindImport, BusinessType: businessType, UserID: "li", FileName: "a.csv", File: strings.NewReader(file)}
}

func export(businessType, data string) filetask.Request {
	return filetask.Request{Kind: filetask.KindExport, BusinessType: businessType, UserID: "li", BusinessData: []byte(data)}
}

func (c *centre) submit(r filetask.Request) string {
	c.t.Helper()
	task, _, err := c.Submit(c.t.Context(), r)
	c.must(err)
	return task.TaskID
}

func (c *centre) await(taskID, what string, ready func(filetask.Task) bool) (task filetask.Task) {
	c.t.Helper()
	testbed.Eventually(c.t, what, func() bool {
		var err error
		task, err = c.Get(c.t.Context(), taskID)
		return err == nil && ready(task)
	})
	return task
}

func (c *centre) awaitEnd(taskID string) filetask.Task {
	c.t.Helper()
	return c.await(taskID, "the task's end", func(task filetask.Task) bool { return task.State == "over" })
}

func (c *centre) awaitWritten(taskID string, rows int64) filetask.Task {
	c.t.Helper()
	return c.await(taskID, "rows to be written", func(task filetask.Task) bool { return task.Rows.Written >= rows })
}

func (c *centre) do(r filetask.Request) filetask.Task {
	c.t.Helper()
	return c.awaitEnd(c.submit(r))
}

func (c *centre) download(task filetask.Task) string {
	c.t.Helper()
	return c.readAll(c.Result(c.t.Context(), task.TaskID))
}

func (c *centre) readAll(file *filetask.Download, err error) string {
	c.t.Helper()
	c.must(err)
	content, err := io.ReadAll(file)
	c.must(errors.Join(err, file.Close()))
	return string(content)
}

// eachRecord reads a workbook or a CSV file.
func (c *centre) eachRecord(content string, fn func(*records.Record)) {
	c.t.Helper()
	file, err := records.New(c.t.Context(), strings.NewReader(content), int64(len(content)), records.Format{Delimiter: ","})
	c.must(err)
	reader, err := file.Read(c.t.Context())
	c.must(err)
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			c.must(errors.Join(reader.Close(), file.Close()))
			return
		}
		c.must(err)
		fn(record)
	}
}

// lines gives a file's rows with their cells joined by "|".
func (c *centre) lines(content string) (lines []string) {
	c.t.Helper()
	c.eachRecord(content, func(r *records.Record) { lines = append(lines, strings.Join(r.Strings(), "|")) })
	return lines
}

// edited is a workbook as a user saves it after changing some cells' text.
func (c *centre) edited(content string, oldNew ...string) string {
	c.t.Helper()
	var rows [][]string
	for _, line := range c.lines(content) {
		rows = append(rows, strings.Split(strings.NewReplacer(oldNew...).Replace(line), "|"))
	}
	var cells [][]sheet.Cell
	for _, row := range rows[1:] {
		cells = append(cells, textCells(row...))
	}
	return c.workbook(rows[0], cells...)
}

func textCells(texts ...string) []sheet.Cell {
	cells := make([]sheet.Cell, len(texts))
	for i, text := range texts {
		cells[i].Value = []byte(text)
	}
	return cells
}

func (c *centre) workbook(header []string, rows ...[]sheet.Cell) string {
	c.t.Helper()
	var layout sheet.Layout
	for _, name := range header {
		layout.Columns = append(layout.Columns, sheet.Column{Name: name})
	}
	var file bytes.Buffer
	writer, err := sheet.NewWriter(&file, sheet.XLSX, layout)
	c.must(err)
	for _, row := range rows {
		c.must(writer.Write(row))
	}
	c.must(writer.Close())
	return file.String()
}

// notes is a file for the note table, with n from 1.
func notes(rows int) string {
	var file strings.Builder
	file.WriteString("n,body\n")
	for n := 1; n <= rows; n++ {
		fmt.Fprintf(&file, "%d,text %[1]d\n", n)
	}
	return file.String()
}

func (c *centre) wantEnding(task filetask.Task, status, message string) {
	c.t.Helper()
	if task.Status != status || !strings.Contains(task.ResultMessage, message) {
		c.t.Errorf("the task ended %s, %q; want %s, %q", task.Status, task.ResultMessage, status, message)
	}
}

func (c *centre) wantRows(query string, want ...string) {
	c.t.Helper()
	if diff := cmp.Diff(want, testbed.Rows(c.t, c.db, query), cmpopts.EquateEmpty()); diff != "" {
		c.t.Errorf("%s:\n%s", query, diff)
	}
}

// wantResult takes a wanted line that ends in "…" as the start of one.
func (c *centre) wantResult(task filetask.Task, want ...string) {
	c.t.Helper()
	got := c.lines(c.download(task))
	for i, line := range want {
		if start, cut := strings.CutSuffix(line, "…"); cut && i < len(got) && strings.HasPrefix(got[i], start) {
			got[i] = line
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Errorf("the result:\n%s", diff)
	}
}
