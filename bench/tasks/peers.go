package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

// inputs makes each file, and times each peer on it, once for the whole run.
type inputs struct {
	dir    string
	timing map[string]time.Duration // by command line
}

func newInputs(dir string) *inputs { return &inputs{dir: dir, timing: map[string]time.Duration{}} }

func peerSource(name string) string {
	return filepath.Join(testbed.Root(), "bench", "tasks", "peers", name)
}

// peer runs a program that prints how many seconds its work took, leaving out its own start-up.
func (in *inputs) peer(ctx context.Context, program string, args ...string) (time.Duration, error) {
	key := fmt.Sprint(program, args)
	if took, ok := in.timing[key]; ok {
		return took, nil
	}
	m, err := rig.Time(exec.CommandContext(ctx, program, args...)) //nolint:gosec // the benchmark's own peers
	if err != nil {
		return 0, err
	}
	in.timing[key], err = time.ParseDuration(strings.TrimSpace(m.Stdout) + "s")
	return in.timing[key], err
}

func (in *inputs) csv(d dataset) (string, error) {
	path := filepath.Join(in.dir, d.String()+".csv")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, os.WriteFile(path, d.csv(), 0o600)
}

// write has libxlsxwriter write a dataset, with "shared" or "inline" strings.
func (in *inputs) write(ctx context.Context, d dataset, mode string) (path string, took time.Duration, err error) {
	program := filepath.Join(in.dir, "write")
	if _, err := os.Stat(program); err != nil {
		build := exec.CommandContext(ctx, "gcc", "-O2", "-o", program, peerSource("write.c"), "-lxlsxwriter") //nolint:gosec // our own source
		if _, err := rig.Time(build); err != nil {
			return "", 0, err
		}
	}
	source, err := in.csv(d)
	if err != nil {
		return "", 0, err
	}
	path = filepath.Join(in.dir, d.String()+"-"+mode+".xlsx")
	took, err = in.peer(ctx, program, source, path, kinds, mode)
	return path, took, err
}

// workbook gives a dataset as Excel would save it, and the time that python-calamine takes to parse it.
func (in *inputs) workbook(ctx context.Context, d dataset) (path string, parse time.Duration, err error) {
	if path, _, err = in.write(ctx, d, "shared"); err != nil {
		return "", 0, err
	}
	python := filepath.Join(testbed.Root(), ".tools", "calamine", "bin", "python")
	parse, err = in.peer(ctx, python, peerSource("parse.py"), path, fmt.Sprint(d.rows+1))
	return path, parse, err
}

// bestWrite gives libxlsxwriter's shortest time and its smallest file, over its two modes.
func (in *inputs) bestWrite(ctx context.Context, d dataset) (took time.Duration, megabytes float64, err error) {
	for i, mode := range []string{"shared", "inline"} {
		path, t, err := in.write(ctx, d, mode)
		if err != nil {
			return 0, 0, err
		}
		size, err := fileMB(path)
		if err != nil {
			return 0, 0, err
		}
		if i == 0 {
			took, megabytes = t, size
		}
		took, megabytes = min(took, t), min(megabytes, size)
	}
	return took, megabytes, nil
}

func fileMB(path string) (float64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return float64(info.Size()) / (1 << 20), nil
}
