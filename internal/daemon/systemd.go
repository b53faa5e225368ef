package daemon

import (
	"context"
	"log/slog"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// supervise speaks systemd's notify protocol until ctx ends: READY at once, STOPPING when
// stopping closes, and WATCHDOG while each loop has turned within the watchdog's time.
// A loop turns whether or not the database answers, so an outage causes no restart.
func supervise(ctx context.Context, stopping <-chan struct{}, log *slog.Logger, lastTurns map[string]func() time.Time) error {
	limit, err := systemd.SdWatchdogEnabled(false)
	if err != nil {
		return err
	}
	tell := func(state string) {
		if _, err := systemd.SdNotify(false, state); err != nil {
			log.Warn("could not notify systemd", "state", state, "error", err)
		}
	}
	tell(systemd.SdNotifyReady)
	ticks := time.Tick(limit / 4) // nil, with no watchdog
	for {
		select {
		case <-stopping:
			tell(systemd.SdNotifyStopping)
			log.Info("stopping; live runs may finish within shutdown_grace")
			stopping, lastTurns = nil, nil // the loops end, and TimeoutStopSec takes over
		case <-ctx.Done():
			if stopping != nil {
				tell(systemd.SdNotifyStopping)
			}
			return nil
		case <-ticks:
			if loop, stuck := stuckLoop(lastTurns, limit); stuck {
				log.Error("a loop is stuck, so the watchdog is not fed", "loop", loop)
			} else {
				tell(systemd.SdNotifyWatchdog)
			}
		}
	}
}

func stuckLoop(lastTurns map[string]func() time.Time, limit time.Duration) (name string, stuck bool) {
	for name, lastTurn := range lastTurns {
		if time.Since(lastTurn()) > limit {
			return name, true
		}
	}
	return "", false
}
