package remote

import (
	"strings"
	"testing"
)

func TestBadSettingsNameTheirKeyAndHideThePassword(t *testing.T) {
	//nolint:gosec // a made-up password
	for _, c := range []struct {
		Settings
		want string
	}{
		{Settings{}, "url: is required"},
		{Settings{URL: "https://u:hunter2@h"}, "url: must start with"},
		{Settings{URL: "sftp://u:hunter2#x@h"}, "url: is not like"},
		{Settings{URL: "ftp://u:12/hunter2@h"}, "url: is not like"},
		{Settings{URL: "ftp://u:12?hunter2@h"}, "url: is not like"},
		{Settings{URL: "file://srv/feeds"}, "url: a folder takes three slashes"},
		{Settings{URL: "sftp://h"}, "url: needs a user"},
		{Settings{URL: "sftp://u@h", KnownHosts: "k"}, "key_file: sftp:// needs"},
		{Settings{URL: "sftp://u:hunter2@h"}, "known_hosts: sftp:// needs"},
		{Settings{URL: "sftp://u:hunter2@h", HostKey: "MD5:aa"}, "host_key: must be"},
		{Settings{URL: "sftp://u:hunter2@h", HostKey: "x", KnownHosts: "k"}, "host_key: replaces"},
		{Settings{URL: "ftp://h", CAFile: "ca.pem"}, "ca_file: has no effect on ftp://"},
		{Settings{URL: "ftp://h", Connections: -1}, "connections:"},
	} {
		if err := c.Validate(); err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v, want %s", c.Settings, err, c.want)
		}
	}
}

func TestPortsAndImplicitTLSFollowEachOther(t *testing.T) {
	for _, c := range []struct {
		Settings
		label    string
		implicit bool
	}{
		{Settings{URL: "sftp://u:p@[::1]", KnownHosts: "k"}, "sftp://u@[::1]:22", false},
		{Settings{URL: "ftp://h"}, "ftp://anonymous@h:21", false},
		{Settings{URL: "ftps://u@h"}, "ftps://u@h:21", false},
		{Settings{URL: "ftps://u@h:990"}, "ftps://u@h:990", true},
		{Settings{URL: "ftps://u@h", ImplicitTLS: true}, "ftps://u@h:990", true},
	} {
		if e, err := c.resolve(); err != nil || e.label() != c.label || e.ImplicitTLS != c.implicit {
			t.Errorf("%s: got %s, implicit %v, %v", c.URL, e.label(), e.ImplicitTLS, err)
		}
	}
}
