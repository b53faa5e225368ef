package filetask

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"path"
	"strings"
	"time"
	"unicode"

	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/store"
)

// taskFolder holds every file whose key the service made up.
const taskFolder = "tasks"

// uploadExtension stands in for the user's own, which says nothing sure of the content.
const uploadExtension = ".upload"

// An Upload is a file in the store that no task has yet.
type Upload struct {
	key, name string
	size      int64
}

// MaxUpload is the largest file that an import takes, in bytes.
func (s *Service) MaxUpload() int64 { return int64(cmp.Or(s.settings.MaxUpload, defaultMaxUpload)) }

// Upload streams a file to the store ahead of its request. It reads nothing if the queue is full.
func (s *Service) Upload(ctx context.Context, name string, r io.Reader) (*Upload, error) {
	waiting, err := s.store.WaitingTasks(ctx)
	if err != nil {
		return nil, err
	}
	if waiting >= s.settings.maxQueued() {
		return nil, ErrQueueFull
	}
	return s.putUpload(ctx, name, r)
}

func (s *Service) putUpload(ctx context.Context, name string, r io.Reader) (*Upload, error) {
	body := &cappedReader{r: r, max: s.MaxUpload()}
	upload := &Upload{key: newKey(uploadExtension), name: cleanName(name)}
	if err := s.files.Put(ctx, upload.key, body); errors.Is(err, ErrTooLarge) {
		return nil, refuse(ErrTooLarge, "the file is larger than %s (max_upload); split it", records.Size(body.max))
	} else if err != nil {
		return nil, err
	}
	upload.size = body.read
	return upload, nil
}

// Discard removes an upload that will get no task. It accepts nil.
func (s *Service) Discard(ctx context.Context, upload *Upload) {
	if upload != nil {
		s.remove(ctx, upload.key)
	}
}

// remove tidies up, even for a caller that has gone. What it cannot remove is left for Expire.
func (s *Service) remove(ctx context.Context, key string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_ = s.files.Delete(ctx, key)
}

// attach gives an import's row its file.
func (s *Service) attach(ctx context.Context, r Request, row *store.Task) (upload *Upload, err error) {
	if r.Kind != KindImport {
		return nil, nil
	}
	if upload = r.Upload; upload == nil {
		if upload, err = s.Upload(ctx, r.FileName, r.File); err != nil {
			return nil, err
		}
	}
	if err := s.checkUpload(ctx, upload, s.imports[r.BusinessType], language(row.Lang)); err != nil {
		s.Discard(ctx, upload)
		return nil, err
	}
	row.URL, row.FileName = upload.key, upload.name
	return upload, nil
}

// checkUpload refuses what a glance at the file shows to be past a limit. Whatever else
// is wrong with it, its task will say.
func (s *Service) checkUpload(ctx context.Context, upload *Upload, t *importType, lang language) error {
	if upload.size == 0 {
		return sayEmptyUpload.refuse(lang)
	}
	stored, err := s.files.Open(ctx, upload.key)
	if err != nil {
		return err
	}
	defer release(stored)
	format := t.reading.Format
	format.Encoding = "utf-8" // or the whole file is read to find out
	file, err := records.New(ctx, stored, stored.Size, format)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, records.ErrLimit) {
		return refuse(ErrTooLarge, "%s", records.Message(err, string(lang)))
	}
	return nil
}

type cappedReader struct {
	r         io.Reader
	read, max int64
}

func (c *cappedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if c.read += int64(n); c.read > c.max {
		return 0, ErrTooLarge
	}
	return n, err
}

// newKey makes a key that nobody can guess and that holds none of a user's text.
func newKey(extension string) string {
	return path.Join(taskFolder, time.Now().UTC().Format("200601"), strings.ToLower(rand.Text())+extension)
}

// cleanName makes a bare file name of what a browser or a template gave.
func cleanName(name string) string {
	const longest = 200 // bytes; a suffix must still fit in any file system
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Cf) {
			return -1
		}
		return r
	}, name)
	return strings.TrimSpace(clip(name, longest))
}

// clip cuts text to at most n bytes, between characters.
func clip(text string, n int) string { return strings.ToValidUTF8(text[:min(len(text), n)], "") }
