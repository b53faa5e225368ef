// Package testbed gives tests and benchmarks real, throwaway servers on loopback.
//
// Plain `go test` skips whatever needs one. `make test` sets SCHEDULERD_TEST_SERVERS,
// and under it CI=true turns each skip into a failure.
package testbed

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// The variables by which `make test` hands its servers to the tests.
const (
	EnvServers = "SCHEDULERD_TEST_SERVERS"
	EnvBinary  = "SCHEDULERD_TEST_BINARY"
	EnvSkips   = "SCHEDULERD_TEST_SKIPS" // a file that collects what was skipped
)

// Root is the project's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Strict reports whether a missing server is a failure.
func Strict() bool { return os.Getenv(EnvServers) != "" && os.Getenv("CI") == "true" }

// Missing ends a test that cannot run here. The reason says how to get what it needs.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if Strict() {
		t.Fatal(reason)
	}
	if file, err := os.OpenFile(os.Getenv(EnvSkips), os.O_APPEND|os.O_WRONLY, 0); err == nil { //nolint:gosec // set by make test
		_, _ = fmt.Fprintln(file, reason)
		_ = file.Close()
	}
	t.Skip(reason)
}

// LookProgram finds a program in .tools, where scripts/install-tools puts conda-forge's, or on the system.
func LookProgram(name string) (string, error) {
	local, _ := filepath.Glob(filepath.Join(Root(), ".tools", "*", "bin", name))
	for _, candidate := range append([]string{name, "/usr/sbin/" + name}, local...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed; scripts/install-tools installs it on Debian", name)
}

// Program returns the path of a program that the test needs, or ends the test as [Missing].
func Program(t testing.TB, name string) string {
	t.Helper()
	if os.Getenv(EnvServers) == "" {
		t.Skipf("needs %s; `make test` runs this", name)
	}
	path, err := LookProgram(name)
	if err != nil {
		Missing(t, err.Error())
	}
	return path
}

// Data returns the path of public test data kept beside the checkout, or ends the test as [Missing].
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the public test data is not beside the checkout; see docs/testing.md")
	}
	return path
}

// Binary returns the built schedulerd.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv(EnvBinary); path != "" {
		return path
	}
	path := filepath.Join(Root(), "bin", "schedulerd")
	if err := Build(t.Context(), "./cmd/schedulerd", path); err != nil {
		t.Fatal(err)
	}
	return path
}

// Build compiles one of the project's commands. It is quick if output is up to date.
func Build(ctx context.Context, pkg, output string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", output, pkg) //nolint:gosec // the project's own packages
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", pkg, err, out)
	}
	return nil
}

// Patience is how long anything may take on a loaded machine before it counts as stuck.
const Patience = 90 * time.Second

// Eventually waits until ready reports true, and fails the test if it never does.
func Eventually(t testing.TB, what string, ready func() bool) {
	t.Helper()
	if !Poll(t.Context(), ready) {
		t.Fatalf("still waiting after %s: %s", Patience, what)
	}
}

// Poll reports whether ready became true within [Patience].
func Poll(ctx context.Context, ready func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for pause := 2 * time.Millisecond; !ready(); pause = min(2*pause, 50*time.Millisecond) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

func listen() (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
}

// FreePort finds a loopback port that nothing is listening on.
func FreePort() (int, error) {
	listener, err := listen()
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
