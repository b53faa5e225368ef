package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/migrations"
)

// A Finding is one thing that was checked.
type Finding struct {
	Subject  string   `json:"subject"`
	Note     string   `json:"note,omitempty"`
	Problems []string `json:"problems"`
}

func finding(subject, note string, errs ...error) Finding {
	f := Finding{Subject: subject, Note: note, Problems: []string{}}
	for _, err := range errs {
		if err != nil {
			f.Problems = append(f.Problems, err.Error())
		}
	}
	return f
}

// Check tries what the config names: databases, schedule rows, tables, the file store,
// programs and server logins. It migrates nothing.
func (d *Daemon) Check(ctx context.Context) []Finding {
	findings := []Finding{finding("config", cmp.Or(d.Config.Path, "none here, so the defaults; -c names one"))}
	locations := d.Config.Locations()
	for _, name := range slices.Sorted(maps.Keys(locations)) {
		subject := "database"
		if name != "" {
			subject += " " + name
		}
		findings = append(findings, finding(subject, locations[name].String(), d.Databases[name].PingContext(ctx)))
	}
	reached := !slices.ContainsFunc(findings, func(f Finding) bool { return len(f.Problems) > 0 })
	if reached {
		findings = append(findings, finding("feeds", fmt.Sprint(len(d.Config.Feeds), " in the config"), d.Feeds.Check(ctx)...))
		if migrations.Current(ctx, d.Store.DB()) {
			findings = append(findings, d.checkSchedules(ctx), finding("file tasks", fmt.Sprint(len(d.Tasks.Types()), " types"), d.Tasks.Check(ctx)...))
		} else {
			findings = append(findings, finding("schema", "not migrated yet, so schedules and file tasks were not checked; run `schedulerd migrate`"))
		}
	}
	if jobs := d.Config.Jobs; len(jobs.Commands)+len(jobs.Requests) > 0 {
		findings = append(findings, finding("jobs", fmt.Sprintf("%d commands, %d requests", len(jobs.Commands), len(jobs.Requests)), jobs.Check(d.Config.Dir)...))
	}
	return append(findings, d.checkServers(ctx)...)
}

func (d *Daemon) checkSchedules(ctx context.Context) Finding {
	checker, err := planner.NewChecker(ctx, d.Store, d.Jobs, d.Config.Planning)
	if err != nil {
		return finding("schedules", "", err)
	}
	var errs []error
	for count, after := 0, int64(0); ; {
		rows, err := d.Store.SchedulesAfter(ctx, after, 1000)
		if err != nil || len(rows) == 0 {
			return finding("schedules", fmt.Sprint(count, " rows"), append(errs, err)...)
		}
		for _, row := range rows {
			if _, err := checker.Check(ctx, row); err != nil {
				errs = append(errs, fmt.Errorf("schedule %s: %w", row.Name, err))
			}
		}
		count, after = count+len(rows), rows[len(rows)-1].ID
	}
}

// checkServers logs in to all at once, since a dead one takes its whole timeout.
func (d *Daemon) checkServers(ctx context.Context) []Finding {
	names := slices.Sorted(maps.Keys(d.Config.Servers))
	findings := make([]Finding, len(names))
	var logins sync.WaitGroup
	for i, name := range names {
		logins.Go(func() {
			server, err := remote.New(d.Config.Servers[name])
			if err == nil {
				err = errors.Join(server.Check(ctx), server.Close())
			}
			findings[i] = finding("server "+name, "", err)
		})
	}
	logins.Wait()
	return findings
}
