package web

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path"
	"regexp"
	"strconv"
	"strings"

	"example.com/schedulerd/internal/web/auth"
)

const defaultListen = "127.0.0.1:8080"

var prefixPattern = regexp.MustCompile(`^(/[A-Za-z0-9._~-]+)+$`)

// Settings are the top-level keys of the config that concern HTTP.
type Settings struct {
	Listen         *string      `yaml:"listen"` // nil is the default, and "" turns HTTP off
	TLS            TLS          `yaml:"tls"`
	PathPrefix     string       `yaml:"path_prefix"`
	TrustedProxies []string     `yaml:"trusted_proxies"`
	Tokens         []auth.Token `yaml:"tokens"`
}

// TLS names the PEM files of a certificate.
type TLS struct {
	CertFile string `yaml:"cert_file" config:"path"`
	KeyFile  string `yaml:"key_file" config:"path"`
}

// Address is where to listen, or "" for nowhere.
func (s Settings) Address() string {
	if s.Listen == nil {
		return defaultListen
	}
	return *s.Listen
}

// Validate checks the settings, opening nothing.
func (s Settings) Validate() error {
	if addr := s.Address(); addr != "" && !isHostPort(addr) {
		return fmt.Errorf("listen: %q is not HOST:PORT, such as %s; \"\" turns HTTP off", addr, defaultListen)
	}
	if (s.TLS.CertFile == "") != (s.TLS.KeyFile == "") {
		return errors.New("tls: needs both cert_file and key_file")
	}
	if p := s.prefix(); p != "" && (!prefixPattern.MatchString(p) || path.Clean(p) != p) {
		return fmt.Errorf("path_prefix: %q is not a plain path such as /schedulerd", s.PathPrefix)
	}
	if _, err := s.proxies(); err != nil {
		return err
	}
	return auth.ValidateTokens(s.Tokens)
}

func isHostPort(addr string) bool {
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	return err == nil
}

func (s Settings) prefix() string { return strings.TrimSuffix(s.PathPrefix, "/") }

func (s Settings) proxies() ([]netip.Prefix, error) {
	networks := make([]netip.Prefix, len(s.TrustedProxies))
	for i, text := range s.TrustedProxies {
		if addr, err := netip.ParseAddr(text); err == nil {
			networks[i] = netip.PrefixFrom(addr, addr.BitLen())
		} else if networks[i], err = netip.ParsePrefix(text); err != nil {
			return nil, fmt.Errorf("trusted_proxies[%d]: %q is not an address or a network such as 10.0.0.0/8", i, text)
		}
	}
	return networks, nil
}
