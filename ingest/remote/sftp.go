package remote

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
)

const (
	sftpCallsPerLogin = 32

	// chunkSize is the largest read that every server must accept. At this size
	// and below, the library asks again for the rest of a short read; above it,
	// it takes a short read for the end of the file.
	chunkSize = 32 << 10

	// chunksInFlight fills the SSH channel's 2 MiB window. A login's downloads share it.
	chunksInFlight    = 80
	minChunksInFlight = 4
)

type sftpSession struct {
	client    *sftp.Client
	downloads atomic.Int32
	buffers   sync.Pool
}

func (e endpoint) dialSFTP(l *line) (session, error) {
	conn, err := e.dialSSH(l)
	if err != nil {
		return nil, err
	}
	client, err := startSFTP(l, conn)
	if err != nil {
		return nil, fmt.Errorf("logged in, but SFTP did not start: %w", err)
	}
	go func() { l.close(fmt.Errorf("%w by the server: %w", errClosed, client.Wait())) }()
	return &sftpSession{client: client, buffers: sync.Pool{New: func() any { return new([chunkSize]byte) }}}, nil
}

// startSFTP watches the subsystem's replies rather than the socket, where SSH
// keepalives would hide a server that is stuck on its disk.
func startSFTP(l *line, conn *ssh.Client) (*sftp.Client, error) {
	l.touch()
	channel, requests, err := conn.OpenChannel("session", nil)
	if err != nil {
		return nil, err
	}
	go ssh.DiscardRequests(requests)
	go func() { _, _ = io.Copy(io.Discard, channel.Stderr()) }()
	ok, err := channel.SendRequest("subsystem", true, ssh.Marshal(struct{ Name string }{"sftp"}))
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, errors.New("the server offers no sftp subsystem")
	}
	return sftp.NewClientPipe(l.watch(channel), channel)
}

func (s *sftpSession) stat(name string) (File, error) { return describe(s.client.Stat(name)) }

func (s *sftpSession) list(dir string) ([]entry, error) {
	infos, err := s.client.ReadDir(dir)
	entries := make([]entry, len(infos))
	for i, info := range infos {
		f, err := describe(info, nil)
		f.Path = info.Name()
		// Some servers list a name without its size and time.
		entries[i] = entry{File: f, described: err == nil && (f.IsDir || f.ModTime.Unix() != 0)}
	}
	return entries, err
}

// chunk is one read in flight.
type chunk struct {
	buffer *[chunkSize]byte
	done   chan struct{}
	n      int
	err    error
}

// read keeps many small reads in flight and writes them in order. The library's
// WriteTo does too, but drops bytes when a server caps the size of a read.
func (s *sftpSession) read(name string, offset, size int64, w io.Writer) error {
	file, err := s.client.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written, so nothing can be lost
	s.downloads.Add(1)
	defer s.downloads.Add(-1)

	var queue []*chunk
	for offset <= size || len(queue) > 0 {
		window := max(minChunksInFlight, chunksInFlight/int(s.downloads.Load()))
		for offset <= size && len(queue) < window {
			// The last read is of one byte past the size, and should find the end.
			length := max(1, min(chunkSize, size-offset))
			queue = append(queue, s.request(file, offset, length))
			offset += length
		}
		next := queue[0]
		queue = queue[1:]
		if err := s.deliver(next, w); err != nil {
			return err
		}
		if next.err != nil {
			break
		}
	}
	return nil
}

func (s *sftpSession) request(file *sftp.File, offset, length int64) *chunk {
	c := &chunk{buffer: s.buffers.Get().(*[chunkSize]byte), done: make(chan struct{})}
	go func() {
		defer close(c.done)
		c.n, c.err = file.ReadAt(c.buffer[:length], offset)
	}()
	return c
}

func (s *sftpSession) deliver(c *chunk, w io.Writer) error {
	<-c.done
	defer s.buffers.Put(c.buffer)
	// A lost connection wraps io.EOF too; only the bare value is the file's end.
	if c.err != nil && c.err != io.EOF { //nolint:errorlint // see above
		return c.err
	}
	if c.n == 0 {
		return nil
	}
	_, err := w.Write(c.buffer[:c.n])
	return err
}

func (*sftpSession) broken(err error) bool {
	_, status := errors.AsType[*sftp.StatusError](err)
	_, local := errors.AsType[writeError](err)
	return !status && !local && !isAny(err, fs.ErrNotExist, fs.ErrPermission, ErrChanged, errSpecial)
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}
