package records

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
)

// stream is one pass over the bytes of a file, or of what an archive holds.
type stream struct {
	io.Reader
	// progress counts in whichever bytes have a known total.
	progress func() (done, total int64)
	closers  []io.Closer
	// section is set when the bytes can be read in any order.
	section *io.SectionReader
}

// An opener starts a new pass.
type opener func(ctx context.Context) (*stream, error)

func (s *stream) Close() error {
	var err error
	for _, c := range s.closers {
		err = errors.Join(err, c.Close())
	}
	return err
}

func whole(src io.ReaderAt, size int64) opener {
	return func(ctx context.Context) (*stream, error) {
		section := io.NewSectionReader(src, 0, size)
		s := metered(ctx, section, size)
		s.section = section
		return s, nil
	}
}

func metered(ctx context.Context, r io.Reader, size int64) *stream {
	m := &meter{ctx: ctx, r: r}
	return &stream{Reader: m, progress: func() (int64, int64) { return m.count, size }}
}

// meter counts bytes, and stops when its context ends.
type meter struct {
	ctx   context.Context
	r     io.Reader
	count int64
}

func (m *meter) Read(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	n, err := m.r.Read(p)
	m.count += int64(n)
	return n, err
}

// unpacker holds a decompressor to the limit, and words its errors.
type unpacker struct {
	ctx          context.Context
	r            io.Reader
	count, limit int64
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	if u.count += int64(n); u.count > u.limit {
		return 0, unpacksTooFar(u.limit)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedArchive(u.ctx, err)
	}
	return n, err
}

// damagedArchive blames the archive for an error that has no other cause.
func damagedArchive(ctx context.Context, err error) error {
	_, onDisk := errors.AsType[*fs.PathError](err)
	_, worded := errors.AsType[*FileError](err)
	if onDisk || worded || ctx.Err() != nil {
		return err
	}
	return fileError("the archive or workbook is damaged or cut short (%v); save or send it again",
		"压缩包或工作簿已损坏或不完整（%v），请重新保存或上传", err)
}

// unpackedLimit lets an archive grow 200-fold unless a limit is set. Real data
// grows about tenfold; a file built to exhaust a reader, a thousandfold.
func unpackedLimit(set Size, packed int64) int64 {
	const growth, floor = 200, 256 << 20
	if set > 0 {
		return int64(set)
	}
	return min(max(packed*growth, floor), DefaultMaxUnpacked)
}

func unpacksTooFar(limit int64) error {
	return limitError("the file unpacks to more than the limit of %s; split it, or raise max_unpacked",
		"文件解压后超过了 %s 的上限；请拆分文件，或调大 max_unpacked", Size(limit))
}

// spool copies a stream to a nameless file, which lasts until f is closed.
func (f *File) spool(s *stream) (*io.SectionReader, error) {
	temp, err := TempFile("")
	if err != nil {
		return nil, err
	}
	f.owned = append(f.owned, temp)
	size, err := io.Copy(temp, s)
	return io.NewSectionReader(temp, 0, size), err
}

// TempFile creates a file that has no name, so that not even a killed process leaves it
// behind. An empty dir is the system's.
func TempFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "schedulerd-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
