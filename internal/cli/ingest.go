package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/jobs"
	"example.com/schedulerd/registry"
)

func ingestCommand(a *app) *cobra.Command {
	var req ingest.Request
	var date string
	cmd := &cobra.Command{
		Use: "ingest FEED", Short: "Load a feed now, in this process", Args: cobra.ExactArgs(1),
		Example: `  schedulerd ingest base_station --dry-run
  schedulerd ingest base_station --source hw4g --date 2027-03-01`,
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Feed = args[0]
			return a.ingest(cmd.Context(), req, date)
		},
	}
	cmd.Flags().StringVar(&req.Source, "source", "", "load only the source `NAME`")
	cmd.Flags().StringVar(&date, "date", "", "run as if scheduled on `YYYY-MM-DD`")
	cmd.Flags().StringVar(&req.File, "file", "", "load the local `FILE` instead of downloading")
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&req.Force, "force", false, "load a file that is known, older, empty or much shorter")
	return cmd
}

// An ingestResult is what ingest prints.
type ingestResult struct {
	ID       int64                       `json:"id"`
	Result   store.Result                `json:"result"`
	Message  string                      `json:"message"`
	Summary  ingest.Summary              `json:"summary"`
	Examples map[string][]ingest.Example `json:"examples,omitempty"`
}

func (a *app) ingest(ctx context.Context, req ingest.Request, date string) (err error) {
	if req.File != "" {
		if req.File, err = existingFile(req.File); err != nil {
			return usagef("--file: %w", err)
		}
	}
	d, err := a.open(ctx)
	if err != nil {
		return err
	}
	if err := d.Feeds.Validate(req); err != nil {
		return usage(err)
	}
	run := store.NewRun{JobKey: "ingest", Entry: req.Feed, Cause: store.CauseCLI}
	if date != "" {
		if run.ScheduledAt, err = startOfDay(date, d.Config.Zone); err != nil {
			return err
		}
	}
	params, err := json.Marshal(jobs.IngestParams{Feed: req.Feed, Source: req.Source, Force: req.Force})
	if err != nil {
		return err
	}
	run.Params = string(params)
	summaries := make(chan ingest.Summary, 1)
	progress, finish := a.progressBar()
	outcome, err := d.RunOne(ctx, worker.Single{
		Run: run, Repeatable: req.File == "" && !req.DryRun, Progress: progress,
		Func: func(ctx context.Context, run *registry.Run) error {
			summary, err := d.Feeds.Load(ctx, run, req)
			summaries <- summary
			return err
		},
	})
	finish()
	if err != nil {
		return err
	}
	result := ingestResult{ID: outcome.ID, Result: outcome.Result, Message: outcome.Message}
	if len(summaries) > 0 { // a run that is cancelled need not have returned
		result.Summary = <-summaries
	}
	if err := a.printIngest(result); err != nil || outcome.Result == store.Completed {
		return err
	}
	return errors.New(outcome.Message)
}

func existingFile(name string) (string, error) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return "", cmp.Or(err, fmt.Errorf("%s is not a plain file", name))
	}
	return filepath.Abs(name)
}

func startOfDay(date string, zone *time.Location) (time.Time, error) {
	day, err := time.ParseInLocation(time.DateOnly, date, zone)
	if err != nil {
		return day, usagef("--date %q is not a day like 2027-03-14", date)
	}
	if day.Format(time.DateOnly) != date { // a clock change skipped its midnight
		day = day.Add(time.Hour)
	}
	return day, nil
}

func (a *app) printIngest(result ingestResult) error {
	result.Examples = map[string][]ingest.Example{}
	rows := [][]string{{"SOURCE", "OUTCOME", "FILE", "ENCODING", "READ", "INSERTED", "UPDATED", "DELETED", "UNCHANGED", "REJECTED"}}
	var notes []string
	var rejected int64
	for _, name := range slices.Sorted(maps.Keys(result.Summary)) {
		s := result.Summary[name]
		row := []string{name, string(s.Outcome), path.Base(s.File), s.Encoding}
		if s.Files > 1 {
			row[2] = fmt.Sprintf("%d files", s.Files)
		}
		for _, count := range []int64{s.Read, s.Inserted, s.Updated, s.Deleted, s.Unchanged, s.Rejected} {
			row = append(row, strconv.FormatInt(count, 10))
		}
		rows, notes, rejected = append(rows, row), append(notes, sourceNotes(name, s)...), rejected+s.Rejected
		if s.Examples != nil {
			result.Examples[name] = s.Examples
		}
	}
	if a.json {
		return a.printJSON(result)
	}
	if rejected > 0 {
		notes = append(notes, fmt.Sprintf("to see the bad rows: schedulerd rejects %d", result.ID))
	}
	if result.Result == store.Completed {
		notes = append(notes, fmt.Sprintf("run %d completed: %s", result.ID, result.Message))
	}
	err := a.printTable(rows)
	for _, note := range notes {
		fmt.Fprintln(a.stdout, oneLine(note))
	}
	return err
}

func sourceNotes(name string, s ingest.SourceSummary) (notes []string) {
	if s.Reason != "" && s.Outcome != ingest.Failed { // a failure is the command's error
		notes = append(notes, name+": "+s.Reason)
	}
	if s.Rounded > 0 {
		notes = append(notes, fmt.Sprintf("%s: values rounded to fit their columns: %d", name, s.Rounded))
	}
	for _, example := range s.Examples {
		notes = append(notes, name+": "+describeExample(example))
	}
	return notes
}

func describeExample(example ingest.Example) string {
	show := func(value *string) string {
		if value == nil {
			return "NULL"
		}
		return fmt.Sprintf("%.60q", *value)
	}
	var fields []string
	for _, field := range example.Fields {
		text := show(cmp.Or(field.New, field.Old))
		if example.Action == "update" && (field.Old == nil || field.New == nil || *field.Old != *field.New) {
			text = show(field.Old) + " -> " + show(field.New)
		}
		fields = append(fields, field.Column+" "+text)
	}
	where := ""
	if example.Line > 0 {
		where = fmt.Sprintf(" (line %d)", example.Line)
	}
	return "would " + example.Action + where + " " + strings.Join(fields, ", ")
}
