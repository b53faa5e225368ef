package testbed

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// An SSHServer is an OpenSSH of the caller's own that offers only SFTP, read-only, to
// one user with a new key. It sees the machine's files: give it absolute paths.
type SSHServer struct {
	Addr, User  string
	KeyFile     string // the client's key
	KnownHosts  string // holds the Ed25519 host key alone
	Fingerprint string // of that key
	Process     *Process
}

// SSHD is [StartSSHD] for the length of a test.
func SSHD(t testing.TB, config ...string) *SSHServer {
	t.Helper()
	Program(t, "sshd")
	s, err := StartSSHD(t.TempDir(), config...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

// StartSSHD starts a server with its keys in dir: id_ed25519, host_ed25519 and host_ecdsa.
// Lines of config come first in its sshd_config, and so win.
func StartSSHD(dir string, config ...string) (*SSHServer, error) {
	ctx := context.Background()
	program, err := LookProgram("sshd")
	if err != nil {
		return nil, err
	}
	account, attributes, err := sshdAccount()
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	s := &SSHServer{
		Addr: "127.0.0.1:" + strconv.Itoa(port), User: account.Username,
		KeyFile: filepath.Join(dir, "id_ed25519"), KnownHosts: filepath.Join(dir, "known_hosts"),
	}
	if err := s.writeKeys(ctx, dir); err != nil {
		return nil, err
	}
	configFile := filepath.Join(dir, "sshd_config")
	text := strings.Join(config, "\n") + fmt.Sprintf(`
ListenAddress %[1]s
HostKey %[2]s/host_ed25519
HostKey %[2]s/host_ecdsa
AuthorizedKeysFile %[2]s/id_ed25519.pub
AuthenticationMethods publickey
StrictModes no
UsePAM no
PidFile none
DisableForwarding yes
Subsystem sftp internal-sftp
ForceCommand internal-sftp -R
`, s.Addr, dir)
	if err := os.WriteFile(configFile, []byte(text), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, "-D", "-e", "-f", configFile) //nolint:gosec // a test server
	cmd.SysProcAttr = attributes
	if s.Process, err = StartProcess(cmd); err != nil {
		return nil, err
	}
	return s, s.Process.Await(ctx, func() bool { return strings.Contains(s.Process.Output(), "Server listening") })
}

func (s *SSHServer) writeKeys(ctx context.Context, dir string) error {
	for name, kind := range map[string]string{"id_ed25519": "ed25519", "host_ed25519": "ed25519", "host_ecdsa": "ecdsa"} {
		keygen := exec.CommandContext(ctx, "ssh-keygen", "-q", "-N", "", "-t", kind, "-f", filepath.Join(dir, name)) //nolint:gosec // a test key
		if out, err := keygen.CombinedOutput(); err != nil {
			return fmt.Errorf("ssh-keygen: %w\n%s", err, out)
		}
	}
	text, err := os.ReadFile(filepath.Join(dir, "host_ed25519.pub")) //nolint:gosec // just written
	if err != nil {
		return err
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey(text)
	if err != nil {
		return err
	}
	s.Fingerprint = ssh.FingerprintSHA256(key)
	return os.WriteFile(s.KnownHosts, []byte(knownhosts.Line([]string{s.Addr}, key)+"\n"), 0o600) //nolint:gosec // the caller's folder
}

// URL is the server's address as the config spells it.
func (s *SSHServer) URL() string { return "sftp://" + s.User + "@" + s.Addr }

// SFTPCommand returns OpenSSH's own client, set to run batch against addr: the server's, or a proxy's.
func (s *SSHServer) SFTPCommand(ctx context.Context, addr, batch string) *exec.Cmd {
	host, port, _ := net.SplitHostPort(addr)
	cmd := exec.CommandContext(ctx, "sftp", "-q", "-F", "none", "-b", "-", "-i", s.KeyFile, "-P", port, //nolint:gosec // a test client
		"-o", "UserKnownHostsFile="+s.KnownHosts, "-o", "HostKeyAlias="+knownhosts.Normalize(s.Addr),
		"-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none", "-o", "UpdateHostKeys=no", s.User+"@"+host)
	cmd.Stdin = strings.NewReader(batch)
	return cmd
}

// Stop ends the server. Each open login ends with its client.
func (s *SSHServer) Stop() { s.Process.Kill() }
