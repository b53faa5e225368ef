package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"text/tabwriter"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/daemon"
	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/web/auth"
)

const (
	scheduleName = "nightly-stations"
	// nights is how many loads the demo makes, ending with last night's.
	nights = 14

	insertSchedule = `INSERT INTO schedule (name, cron, job_key, params)
  VALUES ('` + scheduleName + `', '0 30 2 * * ?', 'ingest', '{"feed": "base_station"}')`

	// These give the console's other pages something to show. The last row is wrong on purpose.
	insertOthers = `INSERT INTO schedule (name, cron, job_key, params, enabled, description) VALUES
  ('heartbeat', '*/30 * * * * *', 'noop', '{"seconds": 1}', 1, 'Runs twice a minute'),
  ('slow-job', '0 0 9 ? * MON-FRI', 'noop', '{"seconds": 60}', 1, 'Run it to watch the bar, and cancel it'),
  ('monthly-price-list', '0 0 18 LW * ?', 'export', '{"name": "products"}', 0, 'On the last weekday of the month'),
  ('misspelt', '0 0 3 * * ?', 'ingest', '{"feed": "base_stations"}', 1, 'Shows how a bad row is refused')`
)

// A story is what the demo does and prints.
type story struct {
	Options
	folder  folder
	daemon  *daemon.Daemon
	resumed bool
}

func (s *story) tell(ctx context.Context, url string) error {
	if s.resumed {
		if err := s.show(ctx, "Last night's load:", 0); err != nil || s.Once {
			return err
		}
		return s.suggest(url)
	}
	fmt.Fprintf(s.Out, "\nA schedule is a row:\n  %s\n", insertSchedule)
	if _, err := sqldb.Exec(ctx, s.daemon.Store.DB(), tables+insertSchedule); err != nil {
		return err
	}
	if err := s.show(ctx, "The first night, three vendors' files fill one table:", nights-1); err != nil || s.Once {
		return err
	}
	if err := s.show(ctx, "The next night, only what differs is written:", nights-2); err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "\nAdding %d more nights, the last with a bad row, and an import and an export.\n", nights-2)
	if err := s.fillHistory(ctx); err != nil {
		return err
	}
	if err := s.fillTasks(ctx); err != nil {
		return err
	}
	return s.suggest(url)
}

// load sends the files for a night, counted back from the last, and runs the schedule for
// it. extra is added to the first vendor's file.
func (s *story) load(ctx context.Context, nightsAgo int, extra string) (ops.Run, error) {
	zone := s.daemon.Config.Zone
	year, month, day := time.Now().In(zone).Add(-150 * time.Minute).Date()
	at := time.Date(year, month, day-nightsAgo, 2, 30, 0, 0, zone)
	for _, v := range vendors {
		dayBefore := at.AddDate(0, 0, -1)
		if err := v.send(s.folder.served(), dayBefore, v.text(dayBefore)+extra); err != nil {
			return ops.Run{}, err
		}
		extra = ""
	}
	ids, err := s.daemon.Ops.RunSchedule(ctx, ops.LocalActor(), scheduleName, ops.RunRequest{At: at})
	if err != nil {
		return ops.Run{}, err
	}
	var run ops.Run
	err = await(ctx, func() (bool, error) {
		run, err = s.daemon.Ops.Run(ctx, ops.LocalActor(), ids[0])
		return run.State == "over", err
	})
	return run, err
}

// show is load, with the run's own record printed.
func (s *story) show(ctx context.Context, title string, nightsAgo int) error {
	fmt.Fprintf(s.Out, "\n%s\n", title)
	run, err := s.load(ctx, nightsAgo, "")
	if err != nil {
		return err
	}
	if run.Result != "completed" {
		return fmt.Errorf("run %d was %s: %s", run.ID, run.Result, run.Message)
	}
	var summary ingest.Summary
	if err := json.Unmarshal(run.Summary, &summary); err != nil {
		return err
	}
	table := tabwriter.NewWriter(s.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  FILE\tENCODING\tREAD\tINSERTED\tUPDATED\tDELETED\tUNCHANGED")
	for _, name := range slices.Sorted(maps.Keys(summary)) {
		r := summary[name]
		fmt.Fprintf(table, "  %s\t%s\t%d\t%d\t%d\t%d\t%d\n", path.Base(r.File), r.Encoding, r.Read, r.Inserted, r.Updated, r.Deleted, r.Unchanged)
	}
	fmt.Fprintf(table, "  run %d %s in %s\n", run.ID, run.Result, run.Duration().Round(time.Millisecond))
	return table.Flush()
}

func (s *story) fillHistory(ctx context.Context) error {
	for nightsAgo := nights - 3; nightsAgo > 0; nightsAgo-- {
		if _, err := s.load(ctx, nightsAgo, ""); err != nil {
			return err
		}
	}
	if _, err := s.load(ctx, 0, "9999999|东湖宾馆-H5H|5|武汉|12a\n"); err != nil {
		return err
	}
	_, err := sqldb.Exec(ctx, s.daemon.Store.DB(), insertOthers)
	return err
}

func (s *story) fillTasks(ctx context.Context) (err error) {
	workbook, err := os.Open(s.folder.products())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, workbook.Close()) }()
	for _, request := range []ops.TaskRequest{{FileName: "products.xlsx", File: workbook}, {}} {
		request.BusinessType, request.UserID = "products", "demo"
		task, _, err := s.daemon.Ops.SubmitTask(ctx, ops.LocalActor(), request)
		if err != nil {
			return err
		}
		err = await(ctx, func() (bool, error) {
			task, err = s.daemon.Ops.Task(ctx, ops.LocalActor(), task.TaskID)
			return task.Status != "processing", err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *story) suggest(url string) error {
	login := "a token from the config"
	if len(s.daemon.Config.Web.Tokens) == 0 {
		admin, err := auth.AdminToken(s.daemon.Config.StateDir)
		if err != nil {
			return err
		}
		login = admin.Token
	}
	command := s.Program + " -c " + s.folder.config()
	fmt.Fprintf(s.Out, `
The console is at %[1]s/
Log in with %[2]s

In another terminal, try:
  %[3]s status
  %[3]s history
  %[3]s schedule set %[4]s --cron '*/10 * * * * ?'
  %[3]s export products -o price-list.xlsx

Serving; Ctrl-C stops.
`, url, login, command, scheduleName)
	return nil
}

func await(ctx context.Context, done func() (bool, error)) error {
	for ticks := time.Tick(20 * time.Millisecond); ; {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
		}
	}
}
