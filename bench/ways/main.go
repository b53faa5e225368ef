// Command ways times the same work through each way in, from the request until its run is over.
package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

const manyRows = 100_000

// A work is something that a user asks for. Its ways are timed beside the first of them.
type work struct {
	name  string
	fills bool // it starts from an empty table
	ways  []way
}

type way struct {
	name string
	ask  func(context.Context) error
}

func (s *site) runWays(schedule string) []way {
	return []way{
		{"API", s.post("/api/v1/schedules/"+schedule+"/run", "application/json", "{}")},
		{"console", s.post("/schedule/run?name="+schedule, "application/x-www-form-urlencoded", "")},
		{"SQL row", s.insert("job_instance (schedule_name) VALUES ('" + schedule + "')")},
		{"CLI run", s.call("run", schedule)},
	}
}

func (s *site) works() []work {
	const task = "file_task (task_id, user_id, task_type, business_type, url) SELECT COUNT(*), 'ops', %s FROM job_instance"
	export := func(name string) func(context.Context) error {
		return s.post("/api/v1/file-tasks", "application/json", `{"task_type": "export", "business_type": "`+name+`"}`)
	}
	return []work{
		{"feed", true, append(s.runWays("feed"), way{"CLI ingest", s.call("ingest", "items", "--force")})},
		{"import", true, []way{
			{"API", s.upload("/api/v1/file-tasks", "items")},
			{"console", s.upload("/tasks?import=items", "items")},
			{"SQL row", s.insert(fmt.Sprintf(task, "'import', 'items', 'items.csv'"))},
			{"CLI", s.call("import", "items", "files/items.csv")},
			{"Go API", s.upload("/api/v1/file-tasks", "own")},
		}},
		{"export", false, []way{
			{"API", export("items")},
			{"console", s.post("/tasks?export=items", "multipart/form-data; boundary=b", "--b--\r\n")},
			{"SQL row", s.insert(fmt.Sprintf(task, "'export', 'items', NULL"))},
			{"CLI", s.call("export", "items", "-o", "out.xlsx")},
			{"Go API", export("own")},
		}},
	}
}

func main() {
	rig.Main("Ways in", func(ctx context.Context, r *rig.Rig) error {
		r.Binary = filepath.Join(r.Dir, "own")
		if err := testbed.Build(ctx, "./bench/ways/own", r.Binary); err != nil {
			return err
		}
		for _, engine := range []testbed.Engine{testbed.MariaDB, testbed.MySQL, testbed.SQLite} {
			if !r.Wants(string(engine)) {
				continue
			}
			s, err := serve(ctx, r, engine)
			if err == nil {
				err = errors.Join(s.timeAll(ctx), s.close())
			}
			if err != nil {
				return fmt.Errorf("%s: %w", engine, err)
			}
			r.StopServers()
		}
		return nil
	})
}

func (s *site) timeAll(ctx context.Context) error {
	if err := s.timeWays(ctx, work{name: "empty job", ways: append(s.runWays("noop"), way{"Go API", s.runWays("nothing")[0].ask})}, 0); err != nil {
		return err
	}
	for _, rows := range []int{100, manyRows} {
		if err := s.writeItems(rows); err != nil {
			return err
		}
		for _, w := range s.works() {
			w.name = fmt.Sprintf("%s of %d rows", w.name, rows)
			if err := s.timeWays(ctx, w, rows); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return nil
}
