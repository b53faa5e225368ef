// Command tasks times imports and exports, through the command line and the API, beside
// python-calamine, libxlsxwriter and bare SQL.
package main

import (
	"context"
	"errors"
	"fmt"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

const (
	fullRows  = 300_000
	smallRows = 100
)

// A benchCase adds one or more rows to the report, under the name that it is given.
type benchCase struct {
	name string
	run  func(s *site, ctx context.Context, name string) error
	// everyEngine is unset for cases in which the database plays no part.
	everyEngine bool
}

func cases() []benchCase {
	return []benchCase{
		{"xlsx import --dry-run", (*site).dryRun, true},
		{"xlsx import --dry-run, 1.2M distinct strings", (*site).dryRunDistinct, false},
		{"xlsx import --dry-run, a third of the rows", (*site).dryRunThird, false},
		{"CSV import --dry-run", (*site).dryRunCSV, false},
		{"xlsx import with its result", (*site).importWorkbook, true},
		{"CSV import with its result", (*site).importCSV, true},
		{"xlsx import with every row bad", (*site).importBad, true},
		{"xlsx export", (*site).exportWorkbook, true},
		{"xlsx export, 3M rows", (*site).exportTenfold, false},
		{"CSV export", (*site).exportCSV, true},
		{"100 rows", (*site).small, true},
		{"300 tasks queued at once", (*site).burst, true},
		{"Schedules' p99 lag during an import", (*site).lag, true},
	}
}

func main() { rig.Main("File tasks: 300,000 rows of 10 mixed columns", bench) }

func bench(ctx context.Context, r *rig.Rig) error {
	files := newInputs(r.Dir)
	for _, engine := range []testbed.Engine{testbed.MariaDB, testbed.MySQL, testbed.SQLite} {
		for _, c := range cases() {
			name := fmt.Sprintf("%s (%s)", c.name, engine)
			if !r.Wants(name) || !c.everyEngine && engine != testbed.MariaDB {
				continue
			}
			s, err := newSite(ctx, r, engine, files)
			if err == nil {
				err = errors.Join(c.run(s, ctx, name), s.db.Close())
			}
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		r.StopServers()
	}
	return nil
}
