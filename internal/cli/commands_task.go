package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/filetask"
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
	if output != "" { // find out now, and not after the rows are in
		if info, err := os.Stat(filepath.Dir(output)); err != nil || !info.IsDir() {
			return usagef("-o %s: there is no folder %s", output, filepath.Dir(output))
		}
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
	return errors.Join(a.printTask(task, outcome.Message), err)
}

// printTask prefers the run's message to the task's, which hides a handler's error from its owner.
func (a *app) printTask(task filetask.Task, message string) error {
	if a.json {
		if err := a.printJSON(task); err != nil {
			return err
		}
	} else if task.Status == filetask.StatusCompleted {
		fmt.Fprintln(a.stdout, oneLine(task.ResultMessage))
	}
	if task.Status != filetask.StatusCompleted {
		return errors.New(oneLine(message))
	}
	return nil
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
