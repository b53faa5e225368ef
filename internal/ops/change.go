package ops

import "encoding/json"

// ScheduleChange holds new values for a schedule. A nil field stays as it is.
type ScheduleChange struct {
	Name        *string          `json:"name,omitempty"`
	Cron        *string          `json:"cron,omitempty" doc:"Five, six or seven fields, or a macro such as @daily"`
	JobKey      *string          `json:"job_key,omitempty"`
	Params      *json.RawMessage `json:"params,omitempty" doc:"An object, as the job takes it"`
	Enabled     *bool            `json:"enabled,omitempty"`
	Description *string          `json:"description,omitempty"`
	Timezone    *string          `json:"timezone,omitempty" doc:"Empty takes the config's"`
	CronDialect *string          `json:"cron_dialect,omitempty" doc:"unix, spring or quartz; empty takes the config's"`
	Calendar    *string          `json:"calendar,omitempty" doc:"Empty takes the config's; none takes no calendar"`
	Overlap     *string          `json:"overlap,omitempty" doc:"skip (the default), queue or allow"`
	Misfire     *string          `json:"misfire,omitempty" doc:"run_once (the default), skip or run_all"`
	TimeoutS    *int             `json:"timeout_s,omitempty" doc:"0 is no limit"`
	MaxAttempts *int             `json:"max_attempts,omitempty"`
	RetryDelayS *int             `json:"retry_delay_s,omitempty"`
	RunAfter    *string          `json:"run_after,omitempty" doc:"Instead of a cron: schedules' names, separated by commas"`
}

// ChangeTo is the change that sets every field, as a whole form does.
func ChangeTo(p ScheduleSpec) ScheduleChange {
	return ScheduleChange{
		&p.Name, &p.Cron, &p.JobKey, &p.Params, &p.Enabled, &p.Description, &p.Timezone, &p.CronDialect,
		&p.Calendar, &p.Overlap, &p.Misfire, &p.TimeoutS, &p.MaxAttempts, &p.RetryDelayS, &p.RunAfter,
	}
}

// Apply returns p with the change made.
func (c ScheduleChange) Apply(p ScheduleSpec) ScheduleSpec {
	set(&p.Name, c.Name)
	set(&p.Cron, c.Cron)
	set(&p.JobKey, c.JobKey)
	set(&p.Params, c.Params)
	set(&p.Enabled, c.Enabled)
	set(&p.Description, c.Description)
	set(&p.Timezone, c.Timezone)
	set(&p.CronDialect, c.CronDialect)
	set(&p.Calendar, c.Calendar)
	set(&p.Overlap, c.Overlap)
	set(&p.Misfire, c.Misfire)
	set(&p.TimeoutS, c.TimeoutS)
	set(&p.MaxAttempts, c.MaxAttempts)
	set(&p.RetryDelayS, c.RetryDelayS)
	set(&p.RunAfter, c.RunAfter)
	return p
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
