package filetask

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/filestore"
)

func (s *Service) tempFile() (*os.File, error) { return records.TempFile(s.tempDir) }

// release closes something that was only read, or whose content is no longer wanted.
func release(c io.Closer) { _ = c.Close() }

// save stores a temporary file under key.
func (s *Service) save(ctx context.Context, key string, file *os.File) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return s.files.Put(ctx, key, file)
}

// fetchUpload opens the task's file on a local disk, where reading it in any order is cheap.
func (a *attempt) fetchUpload(ctx context.Context) (*os.File, error) {
	stored, err := a.files.Open(ctx, a.task.URL)
	switch {
	case errors.Is(err, filestore.ErrBadKey):
		return nil, sayNoUpload.refuse(a.lang)
	case errors.Is(err, fs.ErrNotExist):
		return nil, sayLostUpload.refuse(a.lang, a.task.URL)
	case err != nil:
		return nil, err
	}
	if file, ok := stored.Content.(*os.File); ok {
		return file, nil
	}
	defer release(stored)
	file, err := a.tempFile()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(file, stored); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
