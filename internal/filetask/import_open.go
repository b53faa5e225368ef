package filetask

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/sheet"
)

// An upload is an import's file, open at its first row of data.
type upload struct {
	*convert.Reader
	file *records.File
}

func (u *upload) Close() error { return cmp.Or(u.Reader.Close(), u.file.Close()) }

func (t *importType) open(ctx context.Context, source *os.File, target convert.Target) (*upload, error) {
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	settings := t.settingsFor(ctx, source, info.Size(), target)
	plan, err := convert.NewPlan(settings, target)
	if err != nil {
		return nil, err
	}
	file, err := records.New(ctx, source, info.Size(), settings.Format)
	if err != nil {
		return nil, err
	}
	rows, err := plan.Open(ctx, file)
	if err != nil {
		release(file)
		return nil, err
	}
	return &upload{rows, file}, nil
}

// settingsFor lets a type that expects framing, or no header, take back its own templates
// and result workbooks, which have a header on the first row and nothing else.
func (t *importType) settingsFor(ctx context.Context, source io.ReaderAt, size int64, target convert.Target) convert.Settings {
	given, own := t.reading, t.reading
	if !given.Columns.ByPosition && given.SkipLines == nil && given.Trailer == nil && given.Sheet == "" {
		return given
	}
	own.Format, own.Header = records.Format{MaxUnpacked: given.MaxUnpacked}, new(true)
	top, isSheet := firstRecord(ctx, source, size, own.Format)
	mark := slices.IndexFunc(top, func(text string) bool { return markHeader.is([]byte(text)) })
	isTemplate := func(lang language) bool {
		return slices.EqualFunc(top, t.templateColumns(target, lang), func(text string, c sheet.Column) bool { return text == c.Name })
	}
	if mark < 0 && (!isSheet || !isTemplate(english) && !isTemplate(chinese)) {
		return given
	}
	if fields := slices.Clone(given.Columns.Fields); mark >= 0 && given.Columns.ByPosition {
		for len(fields) < mark {
			fields = append(fields, convert.Field{})
		}
		own.Columns.Fields = slices.Insert(fields, mark, convert.Field{})
	}
	return own
}

// firstRecord is nil for a file that cannot be read so. Reading it properly will say why.
func firstRecord(ctx context.Context, source io.ReaderAt, size int64, format records.Format) (cells []string, isSheet bool) {
	file, err := records.New(ctx, source, size, format)
	if err != nil {
		return nil, false
	}
	defer release(file)
	reader, err := file.Read(ctx)
	if err != nil {
		return nil, false
	}
	defer release(reader)
	record, err := reader.Next()
	if err != nil {
		return nil, false
	}
	return record.Strings(), file.IsSheet()
}
