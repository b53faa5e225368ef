package cli

import (
	"context"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

func calendarCommand(a *app) *cobra.Command {
	return parentOf("calendar", "Load, list and remove calendars of holidays and working days",
		calendarLoadCommand(a), calendarListCommand(a), calendarRemoveCommand(a))
}

func calendarLoadCommand(a *app) *cobra.Command {
	var replace bool
	cmd := &cobra.Command{
		Use: "load NAME FILE", Short: "Load a calendar from a CSV file or a workbook", Args: cobra.ExactArgs(2),
		Long: "Load a calendar. Each line is a date, then holiday (休) or workday (班), then an optional note.\n" +
			"A date alone is a holiday, and a header is passed over. The file replaces the years that it covers.",
		Example: "  schedulerd calendar load cn holidays-2027.csv",
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			file, err := os.Open(args[1])
			if err != nil {
				return usage(err)
			}
			defer file.Close() //nolint:errcheck // It was only read.
			calendar, err := o.ops.LoadCalendar(ctx, o.actor, args[0], file, replace)
			if err != nil {
				return err
			}
			return o.printCalendars([]ops.Calendar{calendar})
		}),
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "drop the days of other years too")
	return cmd
}

func calendarListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "list [NAME]", Short: "List the calendars, or one calendar's days", Args: cobra.MaximumNArgs(1),
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			if len(args) > 0 {
				return o.printDays(ctx, args[0])
			}
			calendars, err := o.ops.Calendars(ctx, o.actor)
			if err != nil {
				return err
			}
			return o.printCalendars(calendars)
		}),
	}
}

func (o operator) printCalendars(calendars []ops.Calendar) error {
	return printList(o.app, calendars, []string{"CALENDAR", "HOLIDAYS", "WORKDAYS", "FIRST", "LAST"}, func(c ops.Calendar) []string {
		return []string{c.Name, strconv.Itoa(c.Holidays), strconv.Itoa(c.Workdays), c.First, c.Last}
	})
}

func (o operator) printDays(ctx context.Context, name string) error {
	days, err := o.ops.CalendarDays(ctx, o.actor, name)
	if err != nil {
		return err
	}
	return printList(o.app, days, []string{"DAY", "KIND", "NOTE"}, func(day ops.CalendarDay) []string {
		if day.Working {
			return []string{day.Day, "workday", day.Note}
		}
		return []string{day.Day, "holiday", day.Note}
	})
}

func calendarRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Delete a calendar that nothing uses", Args: cobra.ExactArgs(1),
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			if err := o.ops.DeleteCalendar(ctx, o.actor, args[0]); err != nil {
				return err
			}
			return o.printRemoved(args[0])
		}),
	}
}
