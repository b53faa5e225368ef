package remote_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/internal/sftpserve"
	"example.com/schedulerd/internal/testbed"
)

func check(t *testing.T, settings remote.Settings) error {
	t.Helper()
	err := open(t, settings).Check(t.Context())
	if errors.Is(err, remote.ErrUnreachable) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a refusal passes for a late server or file: %v", err)
	}
	return err
}

func keygen(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "ssh-keygen", args...).Output() //nolint:gosec // the test's own keys
	must(t, err)
	return string(out)
}

func TestAnUnknownHostKeyGivesTheLineToAdd(t *testing.T) {
	t.Parallel()
	sshd := testbed.SSHD(t)
	settings := remote.Settings{URL: sshd.URL(), KeyFile: sshd.KeyFile, KnownHosts: filepath.Join(t.TempDir(), "known_hosts")}
	err := check(t, settings)
	wantError(t, err, "unknown host key "+sshd.Fingerprint)
	_, line, _ := strings.Cut(err.Error(), settings.KnownHosts+": ")
	must(t, os.WriteFile(settings.KnownHosts, []byte(line+"\n"), 0o600))
	must(t, check(t, settings))

	other := testbed.SSHD(t)
	settings.URL = other.URL()
	must(t, os.WriteFile(settings.KnownHosts, []byte(other.Addr+line[strings.Index(line, " "):]), 0o600))
	wantError(t, check(t, settings), "has changed to "+other.Fingerprint, "replace line 1")
}

func TestAnyOneOfTheServersHostKeysIsEnough(t *testing.T) {
	t.Parallel()
	sshd := testbed.SSHD(t)
	for _, name := range []string{"host_ed25519.pub", "host_ecdsa.pub"} {
		public := filepath.Join(filepath.Dir(sshd.KeyFile), name)
		fingerprint := strings.Fields(keygen(t, "-l", "-f", public))[1]
		must(t, check(t, remote.Settings{URL: sshd.URL(), KeyFile: sshd.KeyFile, HostKey: fingerprint}))

		key, err := os.ReadFile(public)
		must(t, err)
		must(t, os.WriteFile(sshd.KnownHosts, []byte("["+strings.Replace(sshd.Addr, ":", "]:", 1)+" "+string(key)), 0o600)) //nolint:gosec // a temporary folder
		keygen(t, "-H", "-f", sshd.KnownHosts)
		must(t, check(t, remote.Settings{URL: sshd.URL(), KeyFile: sshd.KeyFile, KnownHosts: sshd.KnownHosts}))
	}
	err := check(t, remote.Settings{URL: sshd.URL(), KeyFile: sshd.KeyFile, HostKey: "SHA256:" + strings.Repeat("A", 43)})
	wantError(t, err, "host_key does not match", sshd.Fingerprint)
}

func TestKeyFileProblemsNameTheirSetting(t *testing.T) {
	t.Parallel()
	sshd := testbed.SSHD(t)
	keygen(t, "-p", "-a", "1", "-N", "open sesame", "-f", sshd.KeyFile)
	with := func(file, passphrase string) error {
		return check(t, remote.Settings{URL: sshd.URL(), KeyFile: file, KeyPassphrase: passphrase, HostKey: sshd.Fingerprint})
	}
	must(t, with(sshd.KeyFile, "open sesame"))
	wantError(t, with(sshd.KeyFile, ""), "set key_passphrase")
	wantError(t, with(sshd.KeyFile, "wrong"), "key_passphrase: does not open")
	wantError(t, with(sshd.KeyFile+".pub", ""), "not the .pub file")
	wantError(t, with(sshd.KeyFile+".gone", ""), "key_file:", "no such file")
}

func TestARefusedLoginIsTriedOnceForAllSources(t *testing.T) {
	t.Parallel()
	sshd := testbed.SSHD(t)
	stranger := filepath.Join(filepath.Dir(sshd.KeyFile), "host_ecdsa")
	server := open(t, remote.Settings{URL: sshd.URL(), KeyFile: stranger, HostKey: sshd.Fingerprint})
	wantError(t, checkAtOnce(t, server, 50), "the login was refused")
	wantError(t, server.Check(t.Context()), "the login was refused")
	attempts := func() int { return strings.Count(sshd.Process.Output(), "authenticating user") }
	testbed.Eventually(t, "sshd's log", func() bool { return attempts() > 0 })
	if attempts() != 1 {
		t.Error(sshd.Process.Output())
	}
}

func TestAWrongPasswordIsRefusedAndNeverShown(t *testing.T) {
	t.Parallel()
	for kind, start := range map[string]starter{
		"password": inProcess(sftpserve.Options{}), "keyboard-interactive": inProcess(sftpserve.Options{Interactive: true}),
		"ftp": kinds()["ftp"], "ftps": kinds()["ftps"],
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			settings, _ := start(t)
			right, url := settings.Password, settings.URL
			settings.Password, settings.URL = "", strings.Replace(url, "@", ":"+right+"@", 1)
			must(t, check(t, settings))

			settings.URL = strings.Replace(url, "@", ":hunter2@", 1)
			err := check(t, settings)
			wantError(t, err, "the login was refused")
			if strings.Contains(err.Error(), "hunter2") {
				t.Error(err)
			}
		})
	}
}

func TestLegacyCiphersAreOptIn(t *testing.T) {
	t.Parallel()
	for _, old := range []string{"Ciphers aes128-cbc", "KexAlgorithms diffie-hellman-group1-sha1"} {
		sshd := testbed.SSHD(t, old)
		settings := remote.Settings{URL: sshd.URL(), KeyFile: sshd.KeyFile, HostKey: sshd.Fingerprint}
		wantError(t, check(t, settings), "set legacy_ciphers")
		settings.LegacyCiphers = true
		must(t, check(t, settings))
	}
}

func TestAnUntrustedCertificateGivesTheFingerprintToPin(t *testing.T) {
	t.Parallel()
	settings, root := kinds()["ftps"](t)
	settings.CAFile = ""
	err := check(t, settings)
	wantError(t, err, "set ca_file")
	settings.HostKey = regexp.MustCompile(`SHA256:[^"]+`).FindString(err.Error())
	s := site{Server: open(t, settings), dir: root}
	if got := download(t, s, s.put(t, "f", []byte("pinned"))); string(got) != "pinned" {
		t.Errorf("got %q", got)
	}
	settings.HostKey = "SHA256:" + strings.Repeat("A", 43)
	wantError(t, check(t, settings), "host_key does not match")
}

func TestFTPSNeverFallsBackToPlainText(t *testing.T) {
	t.Parallel()
	settings, _ := kinds()["ftp"](t)
	settings.URL = strings.Replace(settings.URL, "ftp:", "ftps:", 1)
	wantError(t, check(t, settings), "does not offer FTPS")
}

func TestCheckLooksForTheURLsFolder(t *testing.T) {
	t.Parallel()
	for _, start := range []starter{inProcess(sftpserve.Options{}), kinds()["folder"]} {
		settings, _ := start(t)
		settings.URL += "/typo"
		wantError(t, open(t, settings).Check(t.Context()), "/typo")
	}
}
