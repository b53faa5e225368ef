package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/cron"
)

const maxFires = 100_000

type nextFlags struct {
	dialect, zone, from string
	count               int
}

func nextCommand(a *app) *cobra.Command {
	var flags nextFlags
	cmd := &cobra.Command{
		Use:   "next EXPR",
		Short: "Print when a cron expression fires next",
		Example: `  schedulerd next "0 30 2 * * ?" --zone Asia/Shanghai
  schedulerd next "0 0 9 ? * 2-6" --dialect quartz -n 10`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf(`next takes one expression, in quotes, such as "0 30 2 * * ?"; it got %d arguments`, len(args))
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			fires, err := flags.fires(args[0])
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(fires)
			}
			var lines strings.Builder
			for _, fire := range fires {
				lines.WriteString(fire.Format(time.RFC3339) + "\n")
			}
			_, err = fmt.Fprint(a.stdout, lines.String())
			return err
		},
	}
	cmd.Flags().StringVar(&flags.dialect, "dialect", "", "how to read six fields: spring or quartz")
	cmd.Flags().StringVar(&flags.zone, "zone", "", "the time `ZONE` (default this machine's)")
	cmd.Flags().StringVar(&flags.from, "from", "", "start after this RFC 3339 `TIME` (default now)")
	cmd.Flags().IntVarP(&flags.count, "count", "n", 5, "how many times to print")
	return cmd
}

func (f nextFlags) fires(expr string) ([]time.Time, error) {
	dialect, err := cron.ParseDialect(f.dialect)
	if err != nil {
		return nil, usage(err)
	}
	zone := time.Local
	if f.zone != "" {
		if zone, err = cron.LoadZone(f.zone); err != nil {
			return nil, usage(err)
		}
	}
	from, err := time.Parse(time.RFC3339, cmp.Or(f.from, time.Now().Format(time.RFC3339)))
	if err != nil {
		return nil, usagef("--from %q is not a time like 2027-03-14T09:00:00+08:00", f.from)
	}
	if f.count < 1 || f.count > maxFires {
		return nil, usagef("-n must be from 1 to %d", maxFires)
	}
	schedule, err := cron.Parse(expr, dialect, zone)
	if err != nil {
		return nil, err
	}
	fires := cron.Upcoming(schedule, from, f.count)
	if len(fires) == 0 {
		return nil, fmt.Errorf("cron %q %w after %s", expr, cron.ErrNever, from.Format(time.RFC3339))
	}
	return fires, nil
}
