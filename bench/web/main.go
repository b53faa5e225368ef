// Command web times every console page and API list over a large database, and the command line's start.
package main

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

const (
	target  = 200 * time.Millisecond
	samples = 7
)

func main() {
	rig.Main("Console and API, with 10,000 schedules and 1M history rows", func(ctx context.Context, r *rig.Rig) error {
		if err := timeStart(ctx, r); err != nil {
			return err
		}
		for _, engine := range []testbed.Engine{testbed.SQLite, testbed.MariaDB, testbed.MySQL} {
			if !r.Wants(string(engine)) {
				continue
			}
			if err := timePages(ctx, r, engine); err != nil {
				return fmt.Errorf("%s: %w", engine, err)
			}
			r.StopServers()
		}
		return nil
	})
}

// timeOf returns the median and the slowest of a few calls.
func timeOf(call func() error) (median, slowest time.Duration, err error) {
	times := make([]time.Duration, samples)
	for i := range times {
		start := time.Now()
		if err := call(); err != nil {
			return 0, 0, err
		}
		times[i] = time.Since(start)
	}
	return rig.Percentile(times, 50), rig.Percentile(times, 100), nil
}

func timeCommand(ctx context.Context, program string, args ...string) (time.Duration, error) {
	median, _, err := timeOf(func() error {
		if output, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil { //nolint:gosec // our own binary
			return fmt.Errorf("%v: %w: %s", args, err, output)
		}
		return nil
	})
	return median, err
}

func timeStart(ctx context.Context, r *rig.Rig) error {
	if !r.Wants("start") {
		return nil
	}
	floor, err := timeCommand(ctx, "true")
	if err != nil {
		return err
	}
	for _, args := range [][]string{{"version"}, {"next", "0 30 2 ? * MON-FRI", "--zone", "Asia/Shanghai"}} {
		took, err := timeCommand(ctx, r.Binary, args...)
		if err != nil {
			return err
		}
		r.Compare("start: schedulerd "+args[0], took, "an empty process", floor, 0)
	}
	return nil
}
