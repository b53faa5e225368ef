package rig

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Measure is what one command cost.
type Measure struct {
	Wall   time.Duration
	CPU    time.Duration
	PeakMB float64
	Stdout string
}

// Time runs cmd to its end under GNU time, and fails with its output if it fails.
// A direct child's peak memory would include this process's own.
func Time(cmd *exec.Cmd) (Measure, error) {
	timer, err := exec.LookPath("time")
	if err != nil {
		return Measure{}, fmt.Errorf("GNU time: %w", err)
	}
	name := cmd.String()
	cmd.Path, cmd.Args = timer, slices.Concat([]string{timer, "-f", "\n%M", cmd.Path}, cmd.Args[1:])
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return Measure{}, fmt.Errorf("%s: %w\n%.2000s%.2000s", name, err, &stdout, &stderr)
	}
	m := Measure{Wall: time.Since(start), CPU: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), Stdout: stdout.String()}
	words := strings.Fields(stderr.String())
	kilobytes, err := strconv.ParseFloat(words[len(words)-1], 64)
	m.PeakMB = kilobytes / 1024
	return m, err
}

// ProcessCPU is the CPU time that a live process has used.
func ProcessCPU(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	var user, system time.Duration
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	return (user + system) * 10 * time.Millisecond, err // Linux reports ticks of 10 ms
}

// Percentile is the sample at or below which p percent of them lie.
func Percentile(samples []time.Duration, p int) time.Duration {
	sorted := slices.Sorted(slices.Values(samples))
	return sorted[max(0, (len(sorted)*p+99)/100-1)]
}
