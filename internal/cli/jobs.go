package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/schedulerd/registry"
)

type jobListing struct {
	Key         string           `json:"key"`
	Description string           `json:"description"`
	Params      []registry.Param `json:"params"`
	Entries     []string         `json:"entries,omitempty"`
	Repeatable  bool             `json:"repeatable"`
}

func jobsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "jobs",
		Short: "List the job keys that a schedule can name, and their params",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			d, err := a.wire()
			if err != nil {
				return err
			}
			var listings []jobListing
			rows := [][]string{{"KEY", "PARAMS", "DOES"}}
			for _, job := range d.Jobs.Jobs() {
				listings = append(listings, jobListing{job.Key(), job.Description(), append([]registry.Param{}, job.Params()...), job.Entries(), job.Repeatable()})
				rows = append(rows, []string{job.Key(), describeParams(job), job.Description()})
			}
			if a.json {
				return a.printJSON(listings)
			}
			return a.printTable(rows)
		},
	}
}

func describeParams(job *registry.Job) string {
	var params []string
	for _, param := range job.Params() {
		if param.Name == job.EntryParam() && len(job.Entries()) > 0 {
			param.Type = strings.Join(job.Entries(), "|")
		}
		params = append(params, param.Name+": "+param.Type)
	}
	return strings.Join(params, ", ")
}
