package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/schedulerd/internal/testbed"
)

func TestScheduleCommands(t *testing.T) {
	t.Parallel()
	path := filepath.Dir(testbed.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	testscript.Run(t, testscript.Params{
		Dir:      "testdata/schedules",
		Deadline: time.Now().Add(2 * testbed.Patience),
		Setup:    func(env *testscript.Env) error { env.Setenv("PATH", path); return nil },
		Cmds:     map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is "exits CODE PROGRAM ARG...": exec, for a program that must fail with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}
