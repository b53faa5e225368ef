package jobs_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/jobs"
	"example.com/schedulerd/registry"
	"example.com/schedulerd/registry/registrytest"
)

func commandJob(t *testing.T, c jobs.Command) *registry.Job {
	return configured(t, "command", jobs.Settings{Commands: map[string]jobs.Command{"x": c}}, nil)
}

func runCommand(t *testing.T, c jobs.Command) registrytest.Result {
	return registrytest.Run(t, commandJob(t, c), entryX())
}

func shell(script string, args ...string) jobs.Command {
	return jobs.Command{Argv: append([]string{"sh", "-c", script, "sh"}, args...)}
}

func TestCommandArgumentsGetDatesAndNoShell(t *testing.T) {
	got := runCommand(t, jobs.Command{Argv: []string{"echo", "{date-1d:yyyyMMdd}", "$HOME;", "*"}})
	if got.Err != nil || got.Message != "20270228 $HOME; *" {
		t.Errorf("got %+v", got)
	}
}

func TestCommandOutputIsLoggedInOrderWhateverItsForm(t *testing.T) {
	got := runCommand(t, shell(`echo one; echo two >&2; printf 'three\r\n\266\253\272\376\n'; head -c 3000000 /dev/zero | tr '\0' x; printf '\nlast'`))
	var lines []string
	for line := range strings.Lines(got.Log) {
		_, message, _ := strings.Cut(strings.TrimSpace(line), "msg=")
		lines = append(lines, message)
	}
	want := "one two three 东湖 " + strings.Repeat("x", 8192) + "… last"
	if all := strings.Join(lines, " "); got.Err != nil || all != want {
		t.Errorf("error %v, log %.100q", got.Err, all)
	}
}

func TestFailedCommandGivesItsStatusAndLastWords(t *testing.T) {
	failing := shell("echo starting; echo disk is full >&2; exit 3")
	wantFailure(t, runCommand(t, failing).Err, "command x: exit status 3: disk is full")
	failing.OKExitCodes = []int{3}
	if err := runCommand(t, failing).Err; err != nil {
		t.Errorf("with ok_exit_codes: %v", err)
	}
	wantFailure(t, runCommand(t, jobs.Command{Argv: []string{"./absent"}}).Err, "./absent", "no such file")
	wantFailure(t, runCommand(t, jobs.Command{Argv: []string{"true"}, Dir: filepath.Join(t.TempDir(), "gone")}).Err, "dir: ", "gone")
}

func TestCommandSeesNoneOfTheDaemonsSecrets(t *testing.T) {
	t.Setenv("DB_URL", "mysql://ops:hunter2@db/ops")
	t.Setenv("NOTIFY_SOCKET", "@notify")
	got := runCommand(t, jobs.Command{Argv: []string{"env"}, Env: map[string]string{"REGION": "east"}})
	for _, want := range []string{"PATH=", "REGION=east", "SCHEDULERD_RUN_ID=1", "SCHEDULERD_SCHEDULED_AT=2027-03-01T02:30:00+08:00"} {
		if !strings.Contains(got.Log, want) {
			t.Errorf("the environment lacks %s", want)
		}
	}
	if strings.Contains(got.Log, "DB_URL") || strings.Contains(got.Log, "NOTIFY_SOCKET") {
		t.Errorf("the environment leaks: %s", got.Log)
	}
}

func TestSecretsThatACommandPrintsBackAreMasked(t *testing.T) {
	c := shell(`echo "$MYSQL_PWD $@"; exit 1`, "--password=hunter3", "--token", "hunter4", "mysql://u:hunter5@db/", "plain")
	c.Env = map[string]string{"MYSQL_PWD": "hunter2"}
	got := runCommand(t, c)
	wantFailure(t, got.Err, "*** --password=*** --token *** mysql://u:***@db/ plain")
	if strings.Contains(got.Log, "hunter") {
		t.Errorf("log = %s", got.Log)
	}
}

func TestRelativeProgramIsFoundInItsFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(testbed.Program(t, "pwd"), filepath.Join(dir, "pwd")); err != nil {
		t.Fatal(err)
	}
	if got := runCommand(t, jobs.Command{Argv: []string{"./pwd"}, Dir: dir}); got.Err != nil || !strings.HasSuffix(got.Message, dir) {
		t.Errorf("got %+v", got)
	}
}

func TestCancelEndsTheWholeProcessGroup(t *testing.T) {
	t.Parallel()
	// The grandchild ignores SIGTERM and has let go of the output.
	c := shell(`sh -c 'trap "" TERM; echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600' >/dev/null 2>&1 & wait`)
	c.Dir = t.TempDir()
	job := commandJob(t, c)
	ctx, cancel := context.WithCancelCause(t.Context())
	ended := make(chan error)
	go func() { ended <- registrytest.RunContext(ctx, t, job, entryX()).Err }()
	pid := awaitPID(t, c.Dir)
	cancel(registry.ErrCancelled)
	if err := <-ended; !errors.Is(err, registry.ErrCancelled) {
		t.Errorf("error = %v", err)
	}
	awaitEnd(t, pid)
}

func TestAStoppedCommandIsNotCompletedByItsExitCode(t *testing.T) {
	t.Parallel()
	c := shell(`trap "exit 1" TERM; echo $$ > pid; while :; do sleep 0.02; done`)
	c.Dir, c.OKExitCodes = t.TempDir(), []int{1}
	job := commandJob(t, c)
	ctx, cancel := context.WithCancelCause(t.Context())
	ended := make(chan error)
	go func() { ended <- registrytest.RunContext(ctx, t, job, entryX()).Err }()
	awaitPID(t, c.Dir)
	cancel(context.DeadlineExceeded)
	if err := <-ended; !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("error = %v", err)
	}
}

// awaitPID waits for a script to leave its process id in dir.
func awaitPID(t *testing.T, dir string) string {
	var pid []byte
	testbed.Eventually(t, "the process starts", func() bool {
		pid, _ = os.ReadFile(filepath.Join(dir, "pid"))
		return len(pid) > 0
	})
	return strings.TrimSpace(string(pid))
}

func awaitEnd(t *testing.T, pid string) {
	testbed.Eventually(t, "the process ends", func() bool {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestCommandThatLeavesAProcessBehindStillCompletes(t *testing.T) {
	t.Parallel()
	got := runCommand(t, shell("while echo tick; do sleep 0.2; done &"))
	if got.Err != nil || !strings.Contains(got.Log, "left a process behind") {
		t.Errorf("got %+v", got)
	}
}
