package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/web/api"
)

const (
	logLines     = 500
	shownRejects = 20
)

type runPage struct {
	ops.Run
	Feed    string
	Retry   int64          // the next attempt, if there is one
	Sources ingest.Summary // a feed's summary, which gets a table of its own
	Rejects []ops.Reject
	Log     logPart
}

// MoreRejects reports whether the download may hold rows that the page does not.
func (p runPage) MoreRejects() bool { return len(p.Rejects) == shownRejects }

// logPart is a stretch of a run's log. More is where the rest is, or will be.
type logPart struct {
	Lines []ops.LogLine
	More  string
}

func (v *visit) runID() int64 {
	id, _ := strconv.ParseInt(v.r.PathValue("id"), 10, 64) // no run has the id 0
	return id
}

func (v *visit) run() error {
	run, err := v.Ops.Run(v.ctx, v.actor, v.runID())
	if err != nil {
		return err
	}
	page := runPage{Run: run}
	if run.JobKey == "ingest" {
		page.Feed, page.Sources = feedSummary(run)
	}
	if run.Over() && run.Result != "completed" {
		if page.Retry, err = v.Ops.NextAttempt(v.ctx, v.actor, run.ID); err != nil {
			return err
		}
	}
	if v.actor.Can(ops.Inspect) {
		if page.Log, err = v.logOf(run, 0); err != nil {
			return err
		}
		if page.Rejects, err = v.Ops.Rejects(v.ctx, v.actor, run.ID, 0, shownRejects); err != nil {
			return err
		}
	}
	return v.render("run", page)
}

// feedSummary is empty if the row holds anything else, which is then shown as JSON.
func feedSummary(run ops.Run) (feed string, sources ingest.Summary) {
	var params struct{ Feed string }
	if json.Unmarshal(run.Params, &params) != nil || json.Unmarshal(run.Summary, &sources) != nil {
		return "", nil
	}
	return params.Feed, sources
}

func (v *visit) runLog() error {
	run, err := v.Ops.Run(v.ctx, v.actor, v.runID())
	if err != nil {
		return err
	}
	part, err := v.logOf(run, v.cursor("after"))
	if err != nil {
		return err
	}
	return v.render("log", runPage{Run: run, Log: part})
}

// logOf is given a run that was read first: if that was over, no line can follow those read here.
func (v *visit) logOf(run ops.Run, after int64) (logPart, error) {
	lines, err := v.Ops.Logs(v.ctx, v.actor, run.ID, after, logLines)
	part := logPart{Lines: lines}
	if len(lines) > 0 {
		after = lines[len(lines)-1].ID
	}
	if !run.Over() || len(lines) == logLines {
		part.More = v.link(runPath(run.ID)+"/log", "after", after)
	}
	return part, err
}

func (v *visit) downloadRejects() error {
	v.takeTime()
	// Refusals come first, while an error page can still be sent in place of the file.
	if _, err := v.Ops.Rejects(v.ctx, v.actor, v.runID(), 0, 1); err != nil {
		return err
	}
	api.Attach(v.w, fmt.Sprintf("rejects-%d.csv", v.runID()), "text/csv; charset=utf-8")
	if err := v.Ops.WriteRejects(v.ctx, v.actor, v.runID(), v.w); err != nil {
		v.Log.Error("sending rejects failed", "run", v.runID(), "error", err)
		panic(http.ErrAbortHandler) // so that half a file does not pass for a whole one
	}
	return nil
}

func (v *visit) cancelRun() error {
	if err := v.Ops.CancelRun(v.ctx, v.actor, v.runID()); err != nil {
		return err
	}
	return v.showRun(v.runID())
}
