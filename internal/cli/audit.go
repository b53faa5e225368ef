package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

func auditCommand(a *app) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "audit [TARGET]", Short: "List who changed what, newest first", Args: cobra.MaximumNArgs(1),
		Long: "List the changes made through the console, the API and the command line.\n" +
			"TARGET is a schedule, a calendar, a task_id or FEED/SOURCE.",
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			target, before := "", int64(0)
			if len(args) > 0 {
				target = args[0]
			}
			entries, _, err := readPages(limit, func(size int) ([]ops.AuditEntry, bool, error) {
				page, err := o.ops.Audit(ctx, o.actor, target, before, size)
				if len(page) > 0 {
					before = page[len(page)-1].ID
				}
				return page, len(page) == size, err
			})
			if err != nil {
				return err
			}
			return printList(a, entries, []string{"WHEN", "WHO", "VIA", "ACTION", "TARGET", "DETAIL"}, func(e ops.AuditEntry) []string {
				return []string{o.when(e.At), e.Actor, e.Via, e.Action, e.Target, e.Detail}
			})
		}),
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "list at most `N`; 0 is all")
	return cmd
}
