package ops_test

import (
	"cmp"
	"database/sql"
	"errors"
	"log/slog"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/schedulerd/internal/config"
	"example.com/schedulerd/internal/daemon"
	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/testbed"
)

const settings = `
timezone: Asia/Shanghai
servers: {here: {url: "file:///nowhere"}}
feeds:
  stock:
    table: product
    mode: append
    sources: [{name: east, server: here, path: east.csv}, {name: west, server: here, path: west.csv}]
`

func admin() ops.Actor { return ops.Actor{Name: "root", Role: ops.RoleAdmin, Via: ops.ViaAPI} }

// open wires the operations with no node serving, so that what they queue stays queued.
func open(t testing.TB, database testbed.Database) (*ops.Service, *sql.DB) {
	db := database.Migrated(t)
	cfg, err := config.Parse([]byte("database: "+database.URL+settings), filepath.Join(t.TempDir(), "schedulerd.yaml"))
	must(t, err)
	d, err := daemon.New(cfg, daemon.Options{Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return d.Ops, db
}

func openSQLite(t *testing.T) (*ops.Service, *sql.DB) {
	t.Parallel()
	return open(t, testbed.NewDatabase(t, testbed.SQLite))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v; want %v with %q", err, kind, text)
	}
}

func wantRows(t *testing.T, db *sql.DB, query string, want ...string) {
	t.Helper()
	if got := testbed.Rows(t, db, query); !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", query, got, want)
	}
}

// The service has no database here, so an operation that acts before it checks the role panics.
func TestEveryOperationChecksItsRoleFirst(t *testing.T) {
	service := reflect.ValueOf(ops.New(nil))
	rights := map[string]ops.Right{}
	for right, names := range map[ops.Right]string{
		ops.Read: "Attention CalendarDays Calendars Counts Durations Jobs NextAttempt NextFires Nodes RowsPerDay " +
			"Run Runs Schedule ScheduleZone Schedules Sources SourcesOf Successes",
		ops.UseTasks: "CancelTask SubmitTask SubmitUpload Task TaskResult TaskTypes Tasks Template",
	} {
		for name := range strings.FieldsSeq(names) {
			rights[name] = right
		}
	}
	for method, fn := range service.Methods() {
		if fn.Type().NumIn() == 0 { // Zone and MaxUpload, which are not secret
			continue
		}
		for _, role := range append(ops.Roles(), "") {
			actor := ops.Actor{Name: "someone", Role: role}
			if actor.Can(cmp.Or(rights[method.Name], ops.Change)) {
				continue
			}
			args := []reflect.Value{reflect.ValueOf(t.Context()), reflect.ValueOf(actor)}
			for i := len(args); i < fn.Type().NumIn(); i++ {
				args = append(args, reflect.Zero(fn.Type().In(i)))
			}
			results := fn.Call(args)
			if err, _ := results[len(results)-1].Interface().(error); !errors.Is(err, ops.ErrForbidden) {
				t.Errorf("%s as %q: got %v", method.Name, role, err)
			}
		}
	}
}
