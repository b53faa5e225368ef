package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/schedulerd/internal/datefmt"
	"example.com/schedulerd/registry"
)

// A Command is a program and its arguments. No shell reads them.
type Command struct {
	// Argv is the program, then its arguments, which may hold dates such as {date-1d:yyyyMMdd}.
	Argv []string `yaml:"argv"`
	// Dir is the working folder.
	Dir string `yaml:"dir" config:"path"`
	// Env adds variables. Of the daemon's own, the program gets only a few harmless ones.
	Env map[string]string `yaml:"env"`
	// OKExitCodes count as success, as 0 always does.
	OKExitCodes []int `yaml:"ok_exit_codes"`
	// StopGrace is the time between SIGTERM and SIGKILL.
	StopGrace time.Duration `yaml:"stop_grace" config:"nonzero"`
}

const (
	defaultStopGrace = time.Second
	// maxExcerpt is how much of a program's or a server's words goes into a run's message.
	maxExcerpt = 300
)

// Validate reports the first setting that is wrong.
func (c Command) Validate() error {
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return errors.New("argv: is required: the program, then its arguments, as in [/usr/bin/rsync, -a, src, dst]")
	}
	if program, _, spaced := strings.Cut(c.Argv[0], " "); spaced && !strings.Contains(program, "/") {
		return errors.New(`argv[0]: holds a space, and no shell splits it; list each argument, or write [sh, -c, "..."]`)
	}
	for name := range c.Env {
		if name == "" || strings.Contains(name, "=") {
			return errors.New("env: a name is empty or holds =; write it as NAME: value")
		}
	}
	if c.StopGrace < 0 {
		return errors.New("stop_grace: cannot be negative")
	}
	_, err := c.arguments(time.Time{})
	return err
}

// check makes sure that the folder and the program are there, unless the program's name holds a date.
func (c Command) check() error {
	if _, err := os.Stat(c.Dir); err != nil {
		return fmt.Errorf("dir: %w", err)
	}
	program, err := expand(c.Argv[0], time.Time{})
	if err != nil || program != c.Argv[0] {
		return err
	}
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(c.Dir, program)
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("argv[0]: %w", err)
	}
	return nil
}

func (c Command) arguments(at time.Time) ([]string, error) {
	argv := make([]string, len(c.Argv))
	for i, text := range c.Argv {
		var err error
		if argv[i], err = expand(text, at); err != nil {
			return nil, fmt.Errorf("argv[%d]: %w", i, err)
		}
	}
	return argv, nil
}

// expand fills in the dates in text.
func expand(text string, at time.Time) (string, error) {
	template, err := datefmt.ParseTemplate(text)
	if err != nil { // its own message quotes the text, which may hold a secret
		return "", errors.New("cannot read a date in it; write it like {date:yyyyMMdd} or {date-1d:yyyy-MM-dd}")
	}
	return template.Expand(at), nil
}

func (c Command) run(ctx context.Context, run *registry.Run, known secrets) error {
	argv, err := c.arguments(run.ScheduledAt)
	if err != nil {
		return err
	}
	if _, err := os.Stat(c.Dir); err != nil { // exec would blame the program
		return fmt.Errorf("dir: %w", err)
	}
	output := &lineLog{log: run.Log, masker: append(c.secrets(argv), known...).masker()}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...) //nolint:gosec // the config names the program, never a schedule row
	cmd.Dir, cmd.Env = c.Dir, c.environment(run)
	cmd.Stdout, cmd.Stderr = output, output // one pipe keeps the lines in order
	cmd.WaitDelay = cmp.Or(c.StopGrace, defaultStopGrace)
	err = runGroup(ctx, cmd)
	output.flush()

	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || exited && ctx.Err() == nil && slices.Contains(c.OKExitCodes, exit.ExitCode()):
		run.SetMessage(shorten(output.last, maxExcerpt))
		return nil
	case errors.Is(err, exec.ErrWaitDelay):
		run.Log.Warn("the program ended and left a process behind, whose output is not logged")
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case output.last != "":
		return fmt.Errorf("%w: %s", err, shorten(output.last, maxExcerpt))
	default:
		return err
	}
}

// runGroup runs cmd as a process group, all of which ends if ctx does.
func runGroup(ctx context.Context, cmd *exec.Cmd) error {
	// The kernel sends the parent-death signal when the thread that started the child ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = groupAttributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	err := cmd.Run()
	if ctx.Err() != nil && cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails only if the group is already gone
	}
	return err
}

// environment passes on only variables that are known to hold no secret.
func (c Command) environment(run *registry.Run) []string {
	var env []string
	for _, name := range []string{"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for _, f := range factsOf(run) {
		env = append(env, f.variable+"="+f.value)
	}
	for name, value := range c.Env {
		env = append(env, name+"="+value)
	}
	return env
}

func (c Command) secrets(argv []string) secrets {
	var found secrets
	for name, value := range c.Env {
		found.addNamed(name, value)
	}
	for i, argument := range argv[1:] {
		if flag := argv[i]; strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") {
			found.addNamed(flag, argument)
		} else {
			found.addWithin(argument)
		}
	}
	return found
}
