package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/notify"
)

type notifyTestResult struct {
	Target string `json:"target"`
	Sent   bool   `json:"sent"`
	Error  string `json:"error,omitempty"`
}

func notifyTestCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "test [TARGET...]",
		Short: "Send a test message to each notify target, or to those named",
		Args:  cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, names []string) error {
			d, err := a.wire()
			if err != nil {
				return err
			}
			targets, err := pickTargets(d.Config.Notify, names)
			if err != nil {
				return err
			}
			results := make([]notifyTestResult, len(targets))
			var sending sync.WaitGroup
			for i, target := range targets {
				sending.Go(func() {
					results[i] = notifyTestResult{Target: target.Label(), Sent: true}
					if err := target.SendTest(cmd.Context()); err != nil {
						results[i].Sent, results[i].Error = false, err.Error()
					}
				})
			}
			sending.Wait()
			return a.printNotifyTest(results)
		},
	}
}

func pickTargets(all notify.Targets, names []string) (notify.Targets, error) {
	if len(all) == 0 {
		return nil, usagef("the config has no notify targets; see docs/alerts.md")
	}
	var labels []string
	var picked notify.Targets
	for _, target := range all {
		labels = append(labels, target.Label())
		if len(names) == 0 || slices.Contains(names, target.Label()) {
			picked = append(picked, target)
		}
	}
	for _, name := range names {
		if !slices.Contains(labels, name) {
			return nil, usagef("no notify target is called %q; the config has %s", name, strings.Join(labels, ", "))
		}
	}
	return picked, nil
}

func (a *app) printNotifyTest(results []notifyTestResult) (err error) {
	rows, failed := [][]string{{"TARGET", "RESULT"}}, 0
	for _, r := range results {
		outcome := "sent"
		if !r.Sent {
			outcome, failed = "failed: "+r.Error, failed+1
		}
		rows = append(rows, []string{r.Target, outcome})
	}
	if a.json {
		err = a.printJSON(results)
	} else {
		err = a.printTable(rows)
	}
	if err == nil && failed > 0 {
		err = fmt.Errorf("%d of %d targets did not take the message", failed, len(results))
	}
	return err
}
