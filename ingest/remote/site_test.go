package remote_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/internal/sftpserve"
	"example.com/schedulerd/internal/testbed"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A starter starts a server whose relative paths begin at root.
type starter func(t *testing.T) (settings remote.Settings, root string)

func kinds() map[string]starter {
	return map[string]starter{
		"folder": func(t *testing.T) (remote.Settings, string) {
			root := t.TempDir()
			return remote.Settings{URL: "file://" + root}, root
		},
		"openssh": openSSH(),
		"sftp with short reads and keyboard-interactive": inProcess(sftpserve.Options{MaxRead: 16 << 10, Interactive: true}),
		// LIST is never needed, so its local month names cannot hide a file.
		"ftp":           vsftpd(testbed.FTPOptions{Config: []string{"cmds_denied=LIST"}}),
		"ftps":          vsftpd(testbed.FTPOptions{TLS: true}),
		"implicit ftps": vsftpd(testbed.FTPOptions{TLS: true, Config: []string{"implicit_ssl=YES"}}),
	}
}

func openSSH(config ...string) starter {
	return func(t *testing.T) (remote.Settings, string) {
		s, root := testbed.SSHD(t, config...), t.TempDir()
		return remote.Settings{URL: s.URL() + root, KeyFile: s.KeyFile, HostKey: s.Fingerprint}, root
	}
}

func inProcess(o sftpserve.Options) starter {
	return func(t *testing.T) (remote.Settings, string) {
		root := t.TempDir()
		s, err := sftpserve.StartAt(root, o)
		must(t, err)
		t.Cleanup(func() { must(t, s.Close()) })
		return s.Settings(), root
	}
}

func vsftpd(o testbed.FTPOptions) starter {
	return func(t *testing.T) (remote.Settings, string) {
		s := testbed.VSFTPD(t, o)
		implicit := strings.Contains(strings.Join(o.Config, ""), "implicit_ssl")
		return remote.Settings{URL: s.URL, Password: s.Password, CAFile: s.CAFile, ImplicitTLS: implicit}, s.Root
	}
}

func open(t *testing.T, settings remote.Settings) remote.Server {
	t.Helper()
	server, err := remote.New(settings)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server
}

// A site is a local folder, dir, that a server shows under prefix.
type site struct {
	remote.Server
	dir, prefix string
}

// put writes a file and returns its path on the server.
func (s site) put(t *testing.T, name string, content []byte) string {
	t.Helper()
	local := filepath.Join(s.dir, name)
	must(t, os.MkdirAll(filepath.Dir(local), 0o700))
	must(t, os.WriteFile(local, content, 0o600))
	return s.prefix + name
}

func (s site) glob(t *testing.T, pattern string) (names []string) {
	t.Helper()
	files, err := remote.Glob(t.Context(), s, s.prefix+pattern)
	must(t, err)
	for _, f := range files {
		names = append(names, strings.TrimPrefix(f.Path, s.prefix))
	}
	return names
}

func download(t *testing.T, s remote.Server, path string) []byte {
	t.Helper()
	f, err := s.Stat(t.Context(), path)
	must(t, err)
	var content bytes.Buffer
	must(t, s.Download(t.Context(), f, &content))
	return content.Bytes()
}

// onWrite is a writer that discards its bytes.
type onWrite func() error

func (fn onWrite) Write(p []byte) (int, error) {
	if err := fn(); err != nil {
		return 0, err
	}
	return len(p), nil
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

func gbk(text string) string {
	encoded, _ := simplifiedchinese.GBK.NewEncoder().String(text)
	return encoded
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("want an error with %q, got %v", part, err)
		}
	}
}
