// Command download times SFTP downloads beside OpenSSH's own client, from one
// OpenSSH server, through a proxy that adds a round-trip time.
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/internal/testbed"
)

const (
	target     = 0.8 // of OpenSSH's speed
	sideBySide = 64
)

type workload struct {
	name        string
	files, size int
	roundTrip   time.Duration
	must        float64
}

func main() {
	rig.Main("Downloads", func(ctx context.Context, r *rig.Rig) error {
		sshd, err := testbed.StartSSHD(r.Dir)
		if err != nil {
			return err
		}
		defer sshd.Stop()
		const far = 50 * time.Millisecond
		workloads := []workload{
			{"80 MB at 50 ms round trip", 1, 80e6, far, target},
			{"8 MB at 50 ms round trip", 1, 8e6, far, target},
			{"50 files of 2 MB at 50 ms round trip", 50, 2e6, far, target},
			{"50 files of 1 kB at 50 ms round trip", 50, 1e3, far, target},
			{"80 MB on loopback", 1, 80e6, 0, 0},
			{"5,000 files of 1 kB on loopback", 5000, 1e3, 0, 0},
		}
		if r.Long {
			workloads = append(workloads, workload{"800 MB at 50 ms round trip", 1, 800e6, far, target})
		}
		for _, w := range workloads {
			if !r.Wants(w.name) {
				continue
			}
			if err := w.compare(ctx, r, sshd); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
		return nil
	})
}

// compare times both clients from login to the last byte on disk.
func (w workload) compare(ctx context.Context, r *rig.Rig, sshd *testbed.SSHServer) error {
	dir := filepath.Join(r.Dir, "files")
	defer func() { _ = os.RemoveAll(dir) }()
	source, ours, theirs := filepath.Join(dir, "source"), filepath.Join(dir, "ours"), filepath.Join(dir, "theirs")
	content := make([]byte, w.size)
	_, _ = rand.Read(content)
	err := errors.Join(os.MkdirAll(source, 0o700), os.Mkdir(ours, 0o700), os.Mkdir(theirs, 0o700))
	if err := errors.Join(err, w.eachFile(source, func(name string) error { return os.WriteFile(name, content, 0o600) })); err != nil {
		return err
	}

	addr := sshd.Addr
	if w.roundTrip > 0 {
		proxy, err := testbed.StartProxy(sshd.Addr)
		if err != nil {
			return err
		}
		defer proxy.Close()
		proxy.Delay(w.roundTrip)
		addr = proxy.Addr
	}

	start := time.Now()
	if out, err := sshd.SFTPCommand(ctx, addr, "get "+source+"/* "+theirs).CombinedOutput(); err != nil {
		return fmt.Errorf("sftp: %w\n%s", err, out)
	}
	peer := time.Since(start)

	start = time.Now()
	settings := remote.Settings{URL: "sftp://" + sshd.User + "@" + addr, KeyFile: sshd.KeyFile, HostKey: sshd.Fingerprint}
	if err := fetchAll(ctx, settings, source+"/*", ours); err != nil {
		return err
	}
	took := time.Since(start)

	same := func(name string) error {
		if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, content) {
			return errors.Join(fmt.Errorf("%s differs from its source", name), err)
		}
		return nil
	}
	if err := errors.Join(w.eachFile(ours, same), w.eachFile(theirs, same)); err != nil {
		return err
	}
	r.Compare(w.name, took, "OpenSSH sftp", peer, w.must)
	return nil
}

func (w workload) eachFile(dir string, fn func(name string) error) error {
	for i := range w.files {
		if err := fn(filepath.Join(dir, fmt.Sprintf("%05d.csv", i))); err != nil {
			return err
		}
	}
	return nil
}

func fetchAll(ctx context.Context, settings remote.Settings, pattern, dir string) error {
	server, err := remote.New(settings)
	if err != nil {
		return err
	}
	files, err := remote.Glob(ctx, server, pattern)
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for _, f := range files {
		group.Go(func() error {
			local, err := os.Create(filepath.Join(dir, f.Name()))
			if err != nil {
				return err
			}
			return errors.Join(server.Download(ctx, f, local), local.Close())
		})
	}
	return errors.Join(err, group.Wait(), server.Close())
}
