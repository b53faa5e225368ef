// Command withservers runs a command, usually go test, beside throwaway database servers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/internal/testbed"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "withservers:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, argv []string) error {
	if len(argv) == 0 {
		return errors.New("usage: withservers COMMAND [ARG...]")
	}
	engines := []testbed.Engine{testbed.MariaDB}
	if os.Getenv("CI") == "true" {
		engines = append(engines, testbed.MySQL)
	} else if testbed.MariaDB.Installed() != nil {
		engines = nil
	}
	servers := make([]*testbed.Server, len(engines))
	var starting errgroup.Group
	for i, engine := range engines {
		starting.Go(func() (err error) {
			servers[i], err = testbed.StartDatabase(ctx, engine, testbed.QuickFlags()...)
			return err
		})
	}
	err := starting.Wait()
	env := append(os.Environ(), testbed.EnvServers+"=1")
	for _, server := range servers {
		if server != nil {
			defer server.Close()
			env = append(env, server.Engine.Env()+"="+server.Addr)
		}
	}
	if err != nil {
		return err
	}
	return runAndReportSkips(ctx, argv, env)
}

func runAndReportSkips(ctx context.Context, argv, env []string) error {
	dir, err := os.MkdirTemp("", "schedulerd-test")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	skips := filepath.Join(dir, "skips")
	if err := os.WriteFile(skips, nil, 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...) //nolint:gosec // running it is the point
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(slices.Clip(env), testbed.EnvSkips+"="+skips)
	runErr := cmd.Run()

	reasons, err := os.ReadFile(skips) //nolint:gosec // made above
	for _, reason := range slices.Compact(slices.Sorted(strings.Lines(string(reasons)))) {
		fmt.Print("SKIPPED: ", reason)
	}
	return errors.Join(runErr, err)
}
