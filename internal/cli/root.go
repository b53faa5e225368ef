// Package cli is the command line: it parses arguments, calls one operation and prints the result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/schedulerd/registry"
)

// The exit codes.
const (
	exitFailed = 1
	exitUsage  = 2
)

// A usageError is bad usage or bad config, as opposed to work that failed.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usage marks err as the caller's mistake, which exits 2.
func usage(err error) error { return usageError{err} }

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// Run carries out one command and returns its exit code.
func Run(args []string, extra []registry.Definition) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{extra: extra, stdout: os.Stdout, stderr: os.Stderr}
	root := rootCommand(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err = errors.Join(err, a.close()); err == nil {
		return 0
	}
	fmt.Fprintln(a.stderr, "schedulerd:", err)
	if !a.parsed {
		fmt.Fprintf(a.stderr, "See %s --help.\n", cmd.CommandPath())
		return exitUsage
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	return exitFailed
}

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:           "schedulerd",
		Short:         "Runs the schedules in a database table: file feeds, Excel imports and exports, and your own jobs",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.parsed = err == nil
			return err
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVarP(&a.configPath, "config", "c", "", "the config `FILE` (default schedulerd.yaml, if there is one)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print results as JSON")

	group := func(title string, lists ...[]*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, list := range lists {
			for _, cmd := range list {
				cmd.GroupID = title
				root.AddCommand(cmd)
			}
		}
	}
	group("The daemon", []*cobra.Command{
		serveCommand(a), demoCommand(a), migrateCommand(a), checkCommand(a), jobsCommand(a), versionCommand(a),
		parentOf("notify", "Try the notify targets", notifyTestCommand(a)),
	})
	group("Schedules and runs", scheduleCommands(a))
	group("Feeds and files", feedCommands(a), fileCommands(a), taskCommands(a))
	return root
}
