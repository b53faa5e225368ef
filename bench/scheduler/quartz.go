package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

//go:embed Burst.java
var burstSource []byte

// quartzBurst returns the 99th percentile of Quartz's start lag, on the same server as ours.
func quartzBurst(ctx context.Context, r *rig.Rig, triggers int) (time.Duration, error) {
	database, err := r.Database(ctx, testbed.MariaDB)
	if err != nil {
		return 0, err
	}
	source := filepath.Join(r.Dir, "Burst.java")
	if err := os.WriteFile(source, burstSource, 0o600); err != nil {
		return 0, err
	}
	var jars []string
	for _, name := range []string{"quartz2", "mariadb-java-client", "HikariCP", "slf4j-api", "slf4j-nop"} {
		jars = append(jars, "/usr/share/java/"+name+".jar")
	}
	url := "jdbc:mariadb://" + database.Addr + "/" + database.Name + "?allowMultiQueries=true"
	measure, err := rig.Time(exec.CommandContext(ctx, "java", "-cp", strings.Join(jars, ":"), source, url, strconv.Itoa(triggers))) //nolint:gosec // the benchmark's own arguments
	if err != nil {
		return 0, fmt.Errorf("run Quartz (scripts/install-tools bench installs it): %w", err)
	}
	return time.ParseDuration(strings.TrimSpace(measure.Stdout))
}
