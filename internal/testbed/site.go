package testbed

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// A Site is a folder with a config, in which a test runs the built binary.
type Site struct {
	Dir      string
	Database Database
	Binary   string
	Env      []string // added to the test's own

	t testing.TB
}

// NewSite makes a folder and calls [Site.Configure].
func NewSite(t testing.TB, database Database, config string) *Site {
	t.Helper()
	s := &Site{Dir: t.TempDir(), Database: database, Binary: Binary(t), t: t}
	s.Configure(config)
	return s
}

// Configure writes schedulerd.yaml. Unless config sets them, it adds the site's database,
// UTC, and no HTTP; `listen: 127.0.0.1:0` takes a free port.
func (s *Site) Configure(config string) {
	s.t.Helper()
	for _, line := range []string{"database: " + s.Database.URL, "timezone: UTC", `listen: ""`} {
		if key, _, _ := strings.Cut(line, " "); !strings.Contains("\n"+config, "\n"+key) {
			config += "\n" + line
		}
	}
	s.Write("schedulerd.yaml", config+"\n")
}

// Write puts a file in the site and returns its path.
func (s *Site) Write(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// Command is schedulerd with these arguments, in the site.
func (s *Site) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(s.t.Context()), s.Binary, args...) //nolint:gosec // the binary under test
	cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), s.Env...)
	return cmd
}

// An Exit is how a command ended.
type Exit struct {
	Code           int
	Stdout, Stderr string
}

// Try runs a command to its end, whatever that is.
func (s *Site) Try(args ...string) Exit {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return Exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Run runs a command that must succeed, and returns its stdout.
func (s *Site) Run(args ...string) string {
	s.t.Helper()
	exit := s.Try(args...)
	if exit.Code != 0 {
		s.t.Fatalf("schedulerd %s: exit %d\n%s%s", strings.Join(args, " "), exit.Code, exit.Stdout, exit.Stderr)
	}
	return exit.Stdout
}

// A Node is a command left running. It is killed when the test ends, and its output is
// shown if the test failed.
type Node struct {
	*Process
	URL string // the console's, for a serving node with HTTP on

	t testing.TB
}

// Start starts a command and does not wait for it.
func (s *Site) Start(args ...string) *Node {
	s.t.Helper()
	process, err := StartProcess(s.Command(args...))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		if process.Kill(); s.t.Failed() {
			s.t.Logf("output of schedulerd %s:\n%.20000s", strings.Join(args, " "), process.Output())
		}
	})
	return &Node{Process: process, t: s.t}
}

// Serve starts a node and waits until it takes work.
func (s *Site) Serve() *Node {
	s.t.Helper()
	n := s.Start("serve")
	n.URL = strings.Trim(n.Expect(`msg=serving .* console=(http\S+|"")`)[1], `"`)
	return n
}

// Expect waits until the output matches a regular expression, and returns the match and its groups.
func (n *Node) Expect(pattern string) (match []string) {
	n.t.Helper()
	wanted := regexp.MustCompile(pattern)
	Poll(n.t.Context(), func() bool {
		exited := n.Exited()
		match = wanted.FindStringSubmatch(n.Output())
		return match != nil || exited
	})
	if match == nil {
		n.t.Fatalf("the output never matched %s", pattern)
	}
	return match
}

// Send signals the node.
func (n *Node) Send(signal syscall.Signal) {
	n.t.Helper()
	if err := n.Signal(signal); err != nil {
		n.t.Fatal(err)
	}
}

// Stop sends SIGTERM and waits for a clean exit.
func (n *Node) Stop() {
	n.t.Helper()
	n.Send(syscall.SIGTERM)
	Eventually(n.t, "the node stops", n.Exited)
	if err := n.Wait(); err != nil {
		n.t.Fatalf("the node stopped with %v", err)
	}
}
