package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/schedulerd/internal/ops"
)

const previewedFires = 5

type editPage struct {
	ops.ScheduleSpec
	Original  string // the stored name; empty for a new schedule
	Version   string // of the row that the form was filled from
	Stale     bool   // the row changed while the form was open
	Invalid   string // why the stored row does not run
	Problem   string // why the form was refused
	Fires     firesPreview
	Jobs      []ops.Job
	Calendars []ops.Calendar
}

// A choice is a select's options. They include its value, whatever a hand-written row holds.
type choice struct {
	Field, Value string
	Options      []string
}

func newChoice(field, value string, options ...string) choice {
	if !slices.Contains(options, value) {
		options = append(options, value)
	}
	return choice{field, value, options}
}

// HasJob reports whether this node has the schedule's job.
func (p editPage) HasJob() bool {
	return slices.ContainsFunc(p.Jobs, func(job ops.Job) bool { return job.Key == p.JobKey })
}

// CalendarChoice offers the config's calendar, none, and each that is loaded.
func (p editPage) CalendarChoice() choice {
	names := []string{"", "none"}
	for _, calendar := range p.Calendars {
		names = append(names, calendar.Name)
	}
	return newChoice("calendar", p.Calendar, names...)
}

// firesPreview is the next fire times, or why there are none.
type firesPreview struct {
	ops.Fires
	Problem string
}

func (v *visit) fires(spec ops.ScheduleSpec) (firesPreview, error) {
	if strings.TrimSpace(spec.Cron) == "" {
		return firesPreview{}, nil
	}
	fires, err := v.Ops.NextFires(v.ctx, v.actor, spec, previewedFires)
	if refusal(err) {
		return firesPreview{Problem: err.Error()}, nil
	}
	return firesPreview{Fires: fires}, err
}

func (v *visit) previewFires() error {
	spec, _ := specOf(v.query) // the numbers play no part in the times
	fires, err := v.fires(spec)
	if err != nil {
		return err
	}
	return v.renderPart(http.StatusOK, "edit", "preview", editPage{Fires: fires})
}

func (v *visit) editSchedule() error {
	page := editPage{ScheduleSpec: ops.DefaultSpec(), Original: v.query.Get("name")}
	if page.Original != "" {
		s, err := v.Ops.Schedule(v.ctx, v.actor, page.Original)
		if err != nil {
			return err
		}
		page.ScheduleSpec, page.Version, page.Invalid = s.ScheduleSpec, versionOf(s.ScheduleSpec), s.Error
	}
	return v.showForm(http.StatusOK, page)
}

func (v *visit) showForm(status int, page editPage) (err error) {
	if err := v.actor.Need(ops.Change); err != nil {
		return err
	}
	if page.Jobs, err = v.Ops.Jobs(v.ctx, v.actor); err != nil {
		return err
	}
	if page.Calendars, err = v.Ops.Calendars(v.ctx, v.actor); err != nil {
		return err
	}
	if page.Fires, err = v.fires(page.ScheduleSpec); err != nil {
		return err
	}
	return v.renderPart(status, "edit", "layout", page)
}

func (v *visit) saveSchedule() error {
	if err := v.r.ParseForm(); err != nil {
		return formError(err.Error())
	}
	spec, err := specOf(v.r.PostForm)
	page := editPage{ScheduleSpec: spec, Original: v.query.Get("name"), Version: v.r.PostForm.Get("version")}
	if err == nil {
		err = v.save(&page)
	}
	if refusal(err) {
		page.Problem = err.Error()
		return v.showForm(ops.Status(err), page)
	} else if err != nil {
		return err
	}
	return v.redirect("/schedule", "name", spec.Name, "done", "saved")
}

// save will not undo someone else's edit unless the form is sent a second time.
func (v *visit) save(page *editPage) error {
	if page.Original == "" {
		_, err := v.Ops.CreateSchedule(v.ctx, v.actor, page.ScheduleSpec)
		return err
	}
	stored, err := v.Ops.Schedule(v.ctx, v.actor, page.Original)
	if err != nil {
		return err
	}
	if version := versionOf(stored.ScheduleSpec); version != page.Version {
		page.Version, page.Stale = version, true
		return ops.ErrConflict
	}
	change := ops.ChangeTo(page.ScheduleSpec)
	change.Enabled = nil
	_, err = v.Ops.ChangeSchedule(v.ctx, v.actor, page.Original, change)
	return err
}

// versionOf sums up what the form can change, which leaves out pausing.
func versionOf(spec ops.ScheduleSpec) string {
	spec.Enabled = false
	return fmt.Sprint(crc32.ChecksumIEEE(fmt.Appendf(nil, "%#v", spec)))
}

// specOf reads the form. Even with an error it returns what was typed, to show it again.
func specOf(form url.Values) (ops.ScheduleSpec, error) {
	text := func(field string) string { return strings.TrimSpace(strings.ReplaceAll(form.Get(field), "\r\n", "\n")) }
	spec := ops.DefaultSpec()
	spec.Name, spec.Description, spec.Enabled = text("name"), text("description"), !form.Has("paused")
	spec.Cron, spec.CronDialect, spec.Timezone = text("cron"), text("cron_dialect"), text("timezone")
	spec.Calendar, spec.RunAfter = text("calendar"), text("run_after")
	spec.JobKey, spec.Params = text("job_key"), json.RawMessage(text("params"))
	spec.Overlap, spec.Misfire = text("overlap"), text("misfire")
	whole := func(field string, into *int) error {
		if text(field) == "" {
			return nil
		}
		n, err := strconv.Atoi(text(field))
		if err != nil {
			return formError(fmt.Sprintf("%s: %q is not a whole number", field, text(field)))
		}
		*into = n
		return nil
	}
	err := errors.Join(whole("timeout_s", &spec.TimeoutS), whole("max_attempts", &spec.MaxAttempts), whole("retry_delay_s", &spec.RetryDelayS))
	return spec, err
}
