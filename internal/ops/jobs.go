package ops

import (
	"context"
	"encoding/json"

	"example.com/schedulerd/registry"
)

// Job is a key that a schedule can name.
type Job struct {
	Key         string          `json:"key"`
	Description string          `json:"description"`
	Params      []JobParam      `json:"params" nullable:"false"`
	EntryParam  string          `json:"entry_param" doc:"The param that picks an entry of the config, if one does"`
	Entries     []string        `json:"entries" nullable:"false"`
	Example     json.RawMessage `json:"example" doc:"Params to start from"`
}

// JobParam is one field of a job's params.
type JobParam registry.Param

// Jobs lists the keys that this process has.
func (s *Service) Jobs(_ context.Context, a Actor) ([]Job, error) {
	if err := a.Need(Read); err != nil {
		return nil, err
	}
	var jobs []Job
	for _, j := range s.deps().Jobs.Jobs() {
		job := Job{Key: j.Key(), Description: j.Description(), Params: []JobParam{}, EntryParam: j.EntryParam(), Entries: orEmpty(j.Entries())}
		for _, p := range j.Params() {
			job.Params = append(job.Params, JobParam(p))
		}
		example := map[string]string{}
		if len(job.Entries) > 0 {
			example[job.EntryParam] = job.Entries[0]
		}
		job.Example, _ = json.Marshal(example) // Strings always marshal.
		jobs = append(jobs, job)
	}
	return jobs, nil
}
