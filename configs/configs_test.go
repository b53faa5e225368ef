package configs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testbed.Program(t, program), args...).CombinedOutput() //nolint:gosec // fixed checkers
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestTheUnitsExposureIsAtMostTwo(t *testing.T) {
	run(t, "systemd-analyze", "security", "--offline=true", "--threshold=20", "schedulerd.service")
}

func TestSystemdUnderstandsEveryLineOfTheUnit(t *testing.T) {
	unit, err := os.ReadFile("schedulerd.service")
	if err != nil {
		t.Fatal(err)
	}
	// verify wants the program to be installed.
	file := filepath.Join(t.TempDir(), "schedulerd.service")
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(string(unit), "/usr/bin/schedulerd", "/bin/true")), 0o600); err != nil { //nolint:gosec // a temporary folder
		t.Fatal(err)
	}
	if out := run(t, "systemd-analyze", "verify", file); strings.Contains(out, "schedulerd.service") {
		t.Error(out)
	}
}

func TestTheAlertRulesFireWhenTheyShould(t *testing.T) {
	run(t, "promtool", "test", "rules", "testdata/rules-test.yaml")
}
