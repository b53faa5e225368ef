// Command scheduler times firing and running, beside clustered Quartz and bare SQL.
package main

import (
	"context"
	"fmt"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

type benchmark struct {
	name string
	long bool
	run  func(ctx context.Context, r *rig.Rig, name string) error
}

func main() {
	rig.Main("Scheduler", func(ctx context.Context, r *rig.Rig) error {
		for _, b := range benchmarks() {
			if !r.Wants(b.name) || b.long && !r.Long {
				continue
			}
			if err := b.run(ctx, r, b.name); err != nil {
				return fmt.Errorf("%s: %w", b.name, err)
			}
		}
		return nil
	})
}

func benchmarks() []benchmark {
	return []benchmark{
		{name: "idle node, MariaDB", run: idle(testbed.MariaDB)},
		{name: "burst of 10,000 beside Quartz, MariaDB", run: besideQuartz},
		{name: "burst of 1,000, MariaDB", run: burst{testbed.MariaDB, 1000, 1}.besideSQL},
		{name: "burst of 10,000, MariaDB, 1 node", run: burst{testbed.MariaDB, 10_000, 1}.besideSQL},
		{name: "burst of 10,000, MariaDB, 2 nodes", run: burst{testbed.MariaDB, 10_000, 2}.besideSQL},
		{name: "burst of 10,000, MariaDB, 3 nodes", run: burst{testbed.MariaDB, 10_000, 3}.besideSQL},
		{name: "burst of 100,000, MariaDB", run: burst{testbed.MariaDB, 100_000, 1}.besideSQL, long: true},
		{name: "burst of 10,000, MySQL", run: burst{testbed.MySQL, 10_000, 1}.besideSQL},
		{name: "burst of 10,000, SQLite", run: burst{testbed.SQLite, 10_000, 1}.besideSQL},
		{name: "backfill of 1,000, MariaDB", run: backfill(testbed.MariaDB)},
		{name: "backfill of 1,000, MySQL", run: backfill(testbed.MySQL), long: true},
		{name: "backfill of 1,000, SQLite", run: backfill(testbed.SQLite)},
		{name: "idle node, MySQL", run: idle(testbed.MySQL), long: true},
		{name: "idle node, SQLite", run: idle(testbed.SQLite), long: true},
		{name: "1,000 every second, MariaDB", run: soak},
		{name: "100,000 schedules and 5M runs, MariaDB", run: scale(testbed.MariaDB)},
		{name: "100,000 schedules and 5M runs, MySQL", run: scale(testbed.MySQL), long: true},
		{name: "100,000 schedules and 5M runs, SQLite", run: scale(testbed.SQLite), long: true},
	}
}
