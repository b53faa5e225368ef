package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"example.com/schedulerd/internal/config"
)

func (n *node) reloadOn(ctx context.Context, requests <-chan os.Signal) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-requests:
		}
		if err := n.reload(); err != nil {
			n.options.Log.Error("the config was not reloaded; the old one stays in force", "error", err)
		} else {
			n.options.Log.Info("the config was reloaded")
		}
	}
}

// reload puts all of the config file in force, or none of it.
func (n *node) reload() error {
	cfg, err := config.Load(n.Config.Path)
	if err != nil {
		return err
	}
	if err := needsRestart(n.Config, cfg); err != nil {
		return cfg.Fault(err)
	}
	parts, err := n.assemble(cfg)
	if err != nil {
		return err
	}
	if n.web != nil {
		if err := n.web.Reload(cfg.Web); err != nil {
			return err
		}
	}
	n.current.Store(parts)
	n.metrics.Expect(parts.Jobs.Keys())
	n.notifier.Reload(cfg.Notify, cfg.Zone)
	n.worker.Reload(parts.Jobs, cfg.Working, cfg.Zone)
	n.planning.Reload(parts.Jobs, cfg.Planning)
	return nil
}

// needsRestart names the changed keys that a live process cannot take up.
func needsRestart(old, next *config.Config) error {
	var errs []error
	for _, key := range []struct {
		name string
		same bool
	}{
		{"database", old.Database.Equal(next.Database)},
		{"state_dir", old.StateDir == next.StateDir},
		{"timezone", old.Zone.String() == next.Zone.String()},
		{"lease", old.Working.Lease == next.Working.Lease},
		{"log_level", old.LogLevel == next.LogLevel},
		{"log_format", old.LogFormat == next.LogFormat},
		{"listen", old.Web.Address() == next.Web.Address()},
		{"tls", (old.Web.TLS.CertFile == "") == (next.Web.TLS.CertFile == "")},
		{"path_prefix", old.Web.PathPrefix == next.Web.PathPrefix},
		{"trusted_proxies", slices.Equal(old.Web.TrustedProxies, next.Web.TrustedProxies)},
	} {
		if !key.same {
			errs = append(errs, fmt.Errorf("%s: this change needs a restart", key.name))
		}
	}
	return errors.Join(errs...)
}
