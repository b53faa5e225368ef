package remote

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"
)

const (
	defaultTimeout     = 30 * time.Second
	defaultConnections = 4
	implicitTLSPort    = "990"
)

// Settings is one entry of the config's servers.
type Settings struct {
	URL           string        `yaml:"url"`
	Password      string        `yaml:"password"`
	KeyFile       string        `yaml:"key_file" config:"path"`
	KeyPassphrase string        `yaml:"key_passphrase"`
	KnownHosts    string        `yaml:"known_hosts" config:"path"`
	HostKey       string        `yaml:"host_key"`
	LegacyCiphers bool          `yaml:"legacy_ciphers"`
	CAFile        string        `yaml:"ca_file" config:"path"`
	ImplicitTLS   bool          `yaml:"implicit_tls"`
	Timeout       time.Duration `yaml:"timeout"`
	Connections   int           `yaml:"connections"`
}

// Validate reports the first setting that cannot work. It opens no file and no connection.
func (s Settings) Validate() error {
	_, err := s.resolve()
	return err
}

// endpoint is Settings with its URL taken apart and its defaults filled in.
type endpoint struct {
	Settings
	scheme, user, host, address, folder string
}

// label names the server in errors. Unlike the URL, it never holds a password.
func (e endpoint) label() string {
	if e.scheme == "file" {
		return "folder " + e.folder
	}
	return e.scheme + "://" + e.user + "@" + e.address
}

func (s Settings) resolve() (endpoint, error) {
	e, err := s.parseURL()
	if err != nil {
		return endpoint{}, fmt.Errorf("url: %w", err)
	}
	e.Timeout = cmp.Or(e.Timeout, defaultTimeout)
	e.Connections = cmp.Or(e.Connections, defaultConnections)
	return e, cmp.Or(e.checkScheme(), e.checkValues())
}

// parseURL never quotes the URL, or a parse error, which would show a password in it.
func (s Settings) parseURL() (endpoint, error) {
	if s.URL == "" {
		return endpoint{}, errors.New("is required, such as sftp://user@host:22")
	}
	u, err := url.Parse(s.URL)
	if err != nil || u.RawQuery != "" || u.Fragment != "" || (u.Scheme != "file" && strings.Contains(u.Path, "@")) {
		return endpoint{}, errors.New("is not like sftp://user@host:22/folder; give a password as password, and write @ in a folder's name as part of the source's path")
	}
	e := endpoint{Settings: s, scheme: u.Scheme, user: u.User.Username(), host: u.Hostname(), folder: u.Path}
	if password, ok := u.User.Password(); ok {
		e.Password = cmp.Or(e.Password, password)
	}
	port := u.Port()
	switch e.scheme {
	case "file":
		if u.Host != "" || !strings.HasPrefix(u.Path, "/") {
			return endpoint{}, errors.New("a folder takes three slashes and an absolute path, such as file:///srv/feeds")
		}
		return e, nil
	case "sftp":
		if e.user == "" {
			return endpoint{}, errors.New("needs a user, such as sftp://feed@host")
		}
		port = cmp.Or(port, "22")
	case "ftp", "ftps":
		if e.user == "" {
			e.user, e.Password = "anonymous", cmp.Or(e.Password, "anonymous")
		}
		if port == "" && e.ImplicitTLS {
			port = implicitTLSPort
		}
		e.ImplicitTLS = e.ImplicitTLS || (e.scheme == "ftps" && port == implicitTLSPort)
		port = cmp.Or(port, "21")
	default:
		return endpoint{}, errors.New("must start with sftp://, ftp://, ftps:// or file://")
	}
	if e.host == "" {
		return endpoint{}, errors.New("names no host")
	}
	e.address = net.JoinHostPort(e.host, port)
	return e, nil
}

// checkScheme refuses a setting that the protocol would ignore: it would promise
// a protection that is not there.
func (e endpoint) checkScheme() error {
	sftp, ftps := e.scheme == "sftp", e.scheme == "ftps"
	for _, setting := range []struct {
		key       string
		set, used bool
	}{
		{"password", e.Password != "", e.scheme != "file"},
		{"key_file", e.KeyFile != "", sftp},
		{"known_hosts", e.KnownHosts != "", sftp},
		{"host_key", e.HostKey != "", sftp || ftps},
		{"legacy_ciphers", e.LegacyCiphers, sftp || ftps},
		{"ca_file", e.CAFile != "", ftps},
		{"implicit_tls", e.ImplicitTLS, ftps},
	} {
		if setting.set && !setting.used {
			return fmt.Errorf("%s: has no effect on %s://; remove it or change the url", setting.key, e.scheme)
		}
	}
	return nil
}

func (e endpoint) checkValues() error {
	switch {
	case e.scheme == "sftp" && e.KeyFile == "" && e.Password == "":
		return errors.New("key_file: sftp:// needs key_file or password")
	case e.scheme == "sftp" && e.KnownHosts == "" && e.HostKey == "":
		return errors.New("known_hosts: sftp:// needs known_hosts or host_key; name a file that is empty or missing, and `schedulerd check` prints the line to add")
	case e.HostKey != "" && (e.KnownHosts != "" || e.CAFile != ""):
		return errors.New("host_key: replaces known_hosts and ca_file; keep one of them")
	case e.HostKey != "" && !isFingerprint(e.HostKey):
		return errors.New("host_key: must be SHA256: and 43 characters, as ssh-keygen -l prints it")
	case e.KeyPassphrase != "" && e.KeyFile == "":
		return errors.New("key_passphrase: needs key_file")
	case e.Timeout < 0:
		return errors.New("timeout: must be positive")
	case e.Connections < 0:
		return errors.New("connections: must be positive")
	}
	return nil
}

func isFingerprint(text string) bool {
	encoded, ok := strings.CutPrefix(text, "SHA256:")
	sum, err := base64.RawStdEncoding.DecodeString(encoded)
	return ok && err == nil && len(sum) == 32
}
