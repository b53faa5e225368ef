package remote_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/internal/testbed"
)

// proxied returns settings that reach the same server through a new proxy.
func proxied(t *testing.T, settings remote.Settings) (remote.Settings, *testbed.Proxy) {
	_, rest, _ := strings.Cut(settings.URL, "@")
	address, _, _ := strings.Cut(rest, "/")
	proxy := testbed.NewProxy(t, address)
	settings.URL = strings.Replace(settings.URL, address, proxy.Addr, 1)
	return settings, proxy
}

// eachProxied runs test on each network protocol, with the login's connection through a proxy.
func eachProxied(t *testing.T, timeout time.Duration, test func(t *testing.T, s site, proxy *testbed.Proxy)) {
	t.Parallel()
	for _, kind := range []string{"openssh", "ftp", "ftps"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			settings, root := kinds()[kind](t)
			settings.Timeout = timeout
			settings, proxy := proxied(t, settings)
			test(t, site{Server: open(t, settings), dir: root}, proxy)
		})
	}
}

func TestACutDownloadResumesWithNoByteTwice(t *testing.T) {
	eachProxied(t, 0, func(t *testing.T, s site, proxy *testbed.Proxy) {
		want := noise(12 << 20)
		f, err := s.Stat(t.Context(), s.put(t, "f", want))
		must(t, err)
		var got bytes.Buffer
		cuts := 0
		must(t, s.Download(t.Context(), f, io.MultiWriter(&got, onWrite(func() error {
			if got.Len() > cuts*(2<<20) {
				cuts++
				proxy.Cut()
			}
			return nil
		}))))
		if !bytes.Equal(got.Bytes(), want) || cuts != 6 {
			t.Errorf("after %d cuts, %d bytes differ from the file's %d", cuts, got.Len(), len(want))
		}
	})
}

func TestACutAtAnyPointOfALoginOrListingIsMended(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct {
		start      starter
		last, step int64 // bytes from the server
	}{
		"openssh": {openSSH("MaxStartups 100"), 4200, 100},
		"ftp":     {kinds()["ftp"], 800, 40},
		"ftps":    {kinds()["ftps"], 3000, 150},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			settings, root := c.start(t)
			site{dir: root}.put(t, "a.csv", []byte("whole"))
			var group errgroup.Group
			for cut := int64(1); cut < c.last; cut += c.step {
				settings, proxy := proxied(t, settings)
				proxy.CutAfter(cut)
				server := open(t, settings)
				group.Go(func() error {
					var got bytes.Buffer
					files, err := remote.Glob(t.Context(), server, "*.csv")
					for _, f := range files {
						err = server.Download(t.Context(), f, &got)
					}
					if err != nil || got.String() != "whole" {
						t.Errorf("cut after %d bytes: got %q, %v", cut, &got, err)
					}
					return nil
				})
			}
			must(t, group.Wait())
		})
	}
}

func TestAFileReplacedDuringAReconnectIsReported(t *testing.T) {
	eachProxied(t, 0, func(t *testing.T, s site, proxy *testbed.Proxy) {
		f, err := s.Stat(t.Context(), s.put(t, "f", noise(4<<20)))
		must(t, err)
		s.put(t, "next", make([]byte, 4<<20))
		next := filepath.Join(s.dir, "next")
		must(t, os.Chtimes(next, time.Time{}, f.ModTime.Add(time.Minute)))
		err = s.Download(t.Context(), f, onWrite(func() error {
			if os.Rename(next, filepath.Join(s.dir, "f")) == nil {
				proxy.Cut()
			}
			return nil
		}))
		if !errors.Is(err, remote.ErrChanged) {
			t.Errorf("got %v", err)
		}
	})
}

func TestALostServerIsUnreachableAndNotAnEmptyMatch(t *testing.T) {
	eachProxied(t, 0, func(t *testing.T, s site, proxy *testbed.Proxy) {
		s.put(t, "a.csv", nil)
		must(t, s.Check(t.Context()))
		proxy.Refuse(true)
		for _, pattern := range []string{"*.csv", "a.csv"} {
			if _, err := remote.Glob(t.Context(), s, pattern); !errors.Is(err, remote.ErrUnreachable) {
				t.Errorf("%s: got %v", pattern, err)
			}
		}
		proxy.Refuse(false)
		testbed.Eventually(t, "a new login", func() bool { return s.Check(t.Context()) == nil })
	})
}

func TestASilentServerTimesOutInTheHandshake(t *testing.T) {
	eachProxied(t, 100*time.Millisecond, func(t *testing.T, s site, proxy *testbed.Proxy) {
		proxy.Stall(true)
		err := s.Check(t.Context())
		wantError(t, err, "unreachable", "no answer for 100ms")
	})
}

func TestASilentServerTimesOutInADownload(t *testing.T) {
	eachProxied(t, time.Second, func(t *testing.T, s site, proxy *testbed.Proxy) {
		var f remote.File
		name := s.put(t, "f", noise(4<<20))
		testbed.Eventually(t, "a login within the timeout", func() bool {
			f, _ = s.Stat(t.Context(), name)
			return f.Size > 0
		})
		err := s.Download(t.Context(), f, onWrite(func() error { proxy.Stall(true); return nil }))
		wantError(t, err, "unreachable", "no answer for 1s")
	})
}

func TestCancelEndsACallToASilentServer(t *testing.T) {
	eachProxied(t, time.Hour, func(t *testing.T, s site, proxy *testbed.Proxy) {
		must(t, s.Check(t.Context()))
		proxy.Stall(true)
		for _, stage := range []string{"logged in", "logging in"} {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			if _, err := s.Stat(ctx, "f"); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: got %v", stage, err)
			}
			cancel()
		}
	})
}

func TestAnAbortedFTPTransferIsNotTheEndOfTheFile(t *testing.T) {
	t.Parallel()
	// vsftpd gives up on a data connection that has not moved for a second.
	settings, root := vsftpd(testbed.FTPOptions{Config: []string{"data_connection_timeout=1", "use_sendfile=NO"}})(t)
	s := site{Server: open(t, settings), dir: root}
	want := noise(32 << 20)
	f, err := s.Stat(t.Context(), s.put(t, "f", want))
	must(t, err)
	var got bytes.Buffer
	stall := time.After(3 * time.Second)
	must(t, s.Download(t.Context(), f, io.MultiWriter(&got, onWrite(func() error {
		if stall != nil {
			<-stall
			stall = nil
		}
		return nil
	}))))
	if !bytes.Equal(got.Bytes(), want) {
		t.Errorf("got %d bytes of %d", got.Len(), len(want))
	}
}

// The library drops the lines of a LIST that it cannot parse, such as those with a month written 1月.
func TestAnFTPListingDoesNotRestOnLIST(t *testing.T) {
	t.Parallel()
	settings, root := vsftpd(testbed.FTPOptions{Config: []string{"cmds_denied=LIST"}})(t)
	s := site{Server: open(t, settings), dir: root}
	s.put(t, "a.csv", []byte("abc"))
	if files, err := remote.Glob(t.Context(), s, "*.csv"); err != nil || len(files) != 1 || files[0].Size != 3 {
		t.Errorf("got %v, %v", files, err)
	}
}

func TestWhatTheAccountMayNotSeeIsAnErrorAndNotAnEmptyMatch(t *testing.T) {
	t.Parallel()
	for kind, start := range map[string]starter{
		"sftp listing": openSSH("ForceCommand internal-sftp -P readdir"),
		"ftp listing":  vsftpd(testbed.FTPOptions{Config: []string{"dirlist_enable=NO"}}),
		"ftp sizes":    vsftpd(testbed.FTPOptions{Config: []string{"cmds_denied=SIZE"}}),
	} {
		t.Run(kind, func(t *testing.T) {
			settings, root := start(t)
			s := site{Server: open(t, settings), dir: root}
			s.put(t, "a.csv", nil)
			if _, err := remote.Glob(t.Context(), s, "*.csv"); !errors.Is(err, fs.ErrPermission) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func checkAtOnce(t *testing.T, s remote.Server, callers int) error {
	var group errgroup.Group
	for range callers {
		group.Go(func() error { return s.Check(t.Context()) })
	}
	return group.Wait()
}

func TestManySourcesMakeFewLoginsOneAtATime(t *testing.T) {
	t.Parallel()
	sshd := testbed.SSHD(t, "MaxStartups 2")
	must(t, checkAtOnce(t, open(t, remote.Settings{URL: sshd.URL(), KeyFile: sshd.KeyFile, KnownHosts: sshd.KnownHosts}), 500))
	if log := sshd.Process.Output(); strings.Count(log, "Accepted publickey") > 4 || strings.Contains(log, "MaxStartups") {
		t.Error(log)
	}
}

func TestAServerThatCapsLoginsIsSharedWithinTheCap(t *testing.T) {
	t.Parallel()
	settings, _ := vsftpd(testbed.FTPOptions{Config: []string{"max_per_ip=1"}})(t)
	must(t, checkAtOnce(t, open(t, settings), 200))
}
