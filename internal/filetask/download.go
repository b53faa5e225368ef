package filetask

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"

	"example.com/schedulerd/internal/filestore"
	"example.com/schedulerd/internal/sheet"
)

// A Download is a file for a user. The caller closes it.
type Download struct {
	io.ReadSeekCloser
	Name        string
	ContentType string
	Size        int64
}

// Result opens a task's export, or its import's result workbook.
func (s *Service) Result(ctx context.Context, taskID string) (*Download, error) {
	task, err := s.Get(ctx, taskID)
	switch {
	case err != nil:
		return nil, err
	case task.Status == StatusProcessing:
		return nil, refuse(ErrNoResult, "the task has not ended yet")
	case task.Expired:
		return nil, ErrExpired
	case task.ResultURL == "":
		return nil, refuse(ErrNoResult, "the task made no file: %s", task.ResultMessage)
	}
	file, err := s.files.Open(ctx, task.ResultURL)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, filestore.ErrBadKey) {
		return nil, refuse(ErrExpired, "%s", sayLostUpload.in(language(task.Lang), "result_url"))
	}
	if err != nil {
		return nil, err
	}
	format := sheet.XLSX
	if path.Ext(task.ResultURL) == extension(sheet.CSV) {
		format = sheet.CSV
	}
	return &Download{
		ReadSeekCloser: file, Size: file.Size, ContentType: format.ContentType(),
		Name: cmp.Or(task.ResultName, path.Base(task.ResultURL)),
	}, nil
}

func extension(format sheet.Format) string { return "." + string(format) }
