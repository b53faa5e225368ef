package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/registry"
)

func taskCommands(a *app) []*cobra.Command {
	return []*cobra.Command{importCommand(a), exportCommand(a)}
}

// taskFlags are what import and export share.
type taskFlags struct {
	output string
	user   string
	lang   string
	params []string
}

func (f *taskFlags) add(cmd *cobra.Command, output, params string) {
	cmd.Flags().StringVarP(&f.output, "output", "o", "", output)
	cmd.Flags().StringArrayVar(&f.params, "param", nil, params)
	cmd.Flags().StringVar(&f.user, "user", "", "the task's user_id (default: your login name)")
	cmd.Flags().StringVar(&f.lang, "lang", "", "en or zh (default: the type's)")
}

func (f *taskFlags) request(kind filetask.Kind, businessType string) (filetask.Request, error) {
	r := filetask.Request{Kind: kind, BusinessType: businessType, UserID: f.user, Lang: f.lang}
	if r.UserID == "" {
		r.UserID = "cli"
		if login, err := user.Current(); err == nil {
			r.UserID = login.Username
		}
	}
	data := map[string]string{}
	for _, param := range f.params {
		name, value, ok := strings.Cut(param, "=")
		if _, twice := data[name]; !ok || twice {
			return r, usagef("--param %q: give each param once, as name=value", param)
		}
		data[name] = value
	}
	var err error
	r.BusinessData, err = json.Marshal(data)
	return r, err
}

// runTask runs a file task in this process, and copies its result to output if there is one.
func (a *app) runTask(ctx context.Context, local filetask.Local, output string) error {
	if err := checkOutput(output); err != nil {
		return usagef("-o %s: %v", output, err)
	}
	d, err := a.open(ctx)
	if err != nil {
		return err
	}
	single, taskID, err := d.Tasks.Prepare(ctx, local)
	if errors.Is(err, filetask.ErrUnknownType) {
		return usagef("%v; there are: %s", err, cmp.Or(strings.Join(d.Tasks.Names(local.Kind), ", "), "none"))
	} else if errors.Is(err, filetask.ErrInvalid) {
		return usage(err)
	} else if err != nil {
		return err
	}
	var clearBar func()
	single.Progress, clearBar = a.progressBar()
	outcome, err := d.RunOne(ctx, single)
	clearBar()
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // after Ctrl-C, the result says what was committed
	task, err := d.Tasks.Get(ctx, taskID)
	if err != nil {
		return err
	}
	if output != "" && task.ResultURL != "" {
		err = saveResult(ctx, d.Tasks, taskID, output)
	}
	return errors.Join(a.printTask(task, outcome), err)
}

// checkOutput finds out that a file cannot be written now, and not after the rows are in.
func checkOutput(path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return errors.New("there is no folder " + filepath.Dir(path))
	}
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil // opening a pipe now would end it
	}
	flags := os.O_WRONLY
	if errors.Is(err, fs.ErrNotExist) {
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return errors.Unwrap(err)
	}
	if flags == os.O_WRONLY {
		return file.Close()
	}
	return errors.Join(file.Close(), os.Remove(path))
}

// printTask adds the run's message to the task's, where that hides the server's fault from its owner.
func (a *app) printTask(task filetask.Task, outcome worker.Outcome) error {
	if a.json {
		if err := a.printJSON(task); err != nil {
			return err
		}
	} else if task.Status == filetask.StatusCompleted {
		fmt.Fprintln(a.stdout, oneLine(task.ResultMessage))
	}
	switch {
	case task.Status == filetask.StatusCompleted:
		return nil
	case task.ResultMessage == "":
		return errors.New(oneLine(outcome.Message))
	case errors.Is(outcome.Err, filetask.ErrInvalid), errors.Is(outcome.Err, registry.ErrCancelled):
		return errors.New(oneLine(task.ResultMessage))
	}
	return fmt.Errorf("%s\nrun %d: %s", oneLine(task.ResultMessage), outcome.ID, oneLine(outcome.Message))
}

func saveResult(ctx context.Context, tasks *filetask.Service, taskID, path string) error {
	result, err := tasks.Result(ctx, taskID)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return errors.Join(err, result.Close())
	}
	_, err = io.Copy(file, result)
	return errors.Join(err, file.Close(), result.Close())
}
