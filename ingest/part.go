package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/zeebo/xxh3"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/ingest/remote"
)

// A part is one file of a load.
type part struct {
	source *source
	file   remote.File
	share  stretch // of its source's progress

	// Once fetched is closed, the file is in local, or err says why not.
	fetched chan struct{}
	local   *os.File
	hash    string
	err     error

	records  *records.File
	reader   *convert.Reader
	encoding string
	counts   Counts
}

func newPart(s *source, file remote.File, share stretch) *part {
	return &part{source: s, file: file, share: share, fetched: make(chan struct{})}
}

// path is the file as the ledger and people name it.
func (p *part) path() string {
	if p.source.byHand {
		return p.source.pattern
	}
	return p.file.Path
}

func (p *part) progress(stage stretch, fraction float64, doing string) {
	p.source.r.board.progress(p.source.Name, p.share.at(stage.at(fraction)), doing+" "+p.file.Name())
}

// fault names the file in an error, and blames its source.
func (p *part) fault(err error) error {
	return blame(p.source.Name, fmt.Errorf("%s: %w", p.file.Name(), err))
}

// fetch downloads the file. If it was only seen, at a time that is not zero, it first waits for it to settle.
func (p *part) fetch(ctx context.Context, seen time.Time) {
	defer close(p.fetched)
	p.err = blame(p.source.Name, safely(func() (err error) {
		if !seen.IsZero() {
			if p.file, err = p.source.settle(ctx, p.file, seen); err != nil {
				return err
			}
		}
		if err := p.download(ctx); err != nil {
			return fmt.Errorf("download %s: %w", p.file.Name(), err)
		}
		return nil
	}))
}

func (p *part) download(ctx context.Context) (err error) {
	if p.local, err = records.TempFile(p.source.r.settings.TempDir); err != nil {
		return err
	}
	hash := xxh3.New128()
	if err := p.source.server.Download(ctx, p.file, io.MultiWriter(p.local, hash, &meter{part: p})); err != nil {
		return err
	}
	p.hash = fmt.Sprintf("%x", hash.Sum(nil))
	return nil
}

// A meter reports a download's progress.
type meter struct {
	part     *part
	received int64
}

func (m *meter) Write(b []byte) (int, error) {
	if m.received += int64(len(b)); m.received < m.part.file.Size && m.part.share.from == 0 { // later files are fetched ahead of their turn
		m.part.progress(downloading, ratio(m.received, m.part.file.Size), "downloading")
	}
	return len(b), nil
}

func (p *part) awaitFetch(ctx context.Context) error {
	select {
	case <-p.fetched:
		return p.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// open reads the local copy up to its header, unless that has been done.
func (p *part) open(ctx context.Context) (err error) {
	if err := p.awaitFetch(ctx); err != nil || p.reader != nil {
		return err
	}
	if p.records, err = records.New(ctx, p.local, p.file.Size, p.source.Format); err != nil {
		return p.fault(err)
	}
	p.encoding = p.records.Encoding()
	if p.reader, err = p.source.plan.Open(ctx, p.records); err != nil {
		return p.fault(errors.Join(err, p.records.Close()))
	}
	return nil
}

// rewind undoes open.
func (p *part) rewind() {
	if p.reader != nil {
		_, _ = p.reader.Close(), p.records.Close() // they have only read
	}
	p.reader, p.records = nil, nil
}

// close frees the local copy, once fetch has returned or if it was never called.
func (p *part) close() {
	p.rewind()
	if p.local != nil {
		_ = p.local.Close() // it has no name, so this deletes it
	}
}
