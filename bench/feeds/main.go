// Command feeds times `schedulerd ingest` against an expert's script, through real OpenSSH.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

func main() { rig.Main("Feeds", run) }

func run(ctx context.Context, r *rig.Rig) error {
	keys := filepath.Join(r.Dir, "ssh")
	if err := os.Mkdir(keys, 0o700); err != nil {
		return err
	}
	ssh, err := testbed.StartSSHD(keys)
	if err != nil {
		return err
	}
	defer ssh.Stop()
	for _, engine := range []testbed.Engine{testbed.MariaDB, testbed.MySQL, testbed.SQLite} {
		for _, w := range workloads(engine, r.Long) {
			name := fmt.Sprintf("%s: %s", engine, w.name)
			if !r.Wants(name) {
				continue
			}
			if err := (&trial{Rig: r, workload: w, name: name, engine: engine, ssh: ssh}).run(ctx); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		r.StopServers()
	}
	return nil
}
