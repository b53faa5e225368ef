package filetask

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"example.com/schedulerd/internal/datefmt"
	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/registry"
)

// An exportType is an entry of `exports` or a compiled-in handler.
type exportType struct {
	taskType
	params    params
	fileName  datefmt.Template
	needsUser bool // its rows depend on whose task it is

	// inspect tries the type against its database, and produce gives out its columns and rows.
	inspect func(ctx context.Context) error
	produce func(ctx context.Context, out *exporter, values registry.Values) error
}

func newExportType(t Type, lang language, pace registry.Pace, all params, zone *time.Location) *exportType {
	t.Kind, t.Format = KindExport, cmp.Or(strings.ToLower(t.Format), string(sheet.XLSX))
	for _, p := range all {
		t.Params = append(t.Params, p.Param)
	}
	pace.BatchSize, pace.Concurrency = cmp.Or(pace.BatchSize, defaultBatchSize), cmp.Or(pace.Concurrency, 2)
	checkData := func(data businessData, lang language) error {
		_, err := all.resolve(data, time.Now().In(zone), lang)
		return err
	}
	return &exportType{taskType: taskType{Type: t, lang: lang, pace: pace, checkData: checkData}, params: all}
}

// An exporter writes one attempt's rows to a file.
type exporter struct {
	*attempt
	kind   *exportType
	begin  func(columns []sheet.Column) error
	writer *sheet.Writer
	total  int64
	rows   int64
}

// export makes the file and stores it. Until then the task has nothing to show, so an
// export that stops leaves no part of a file to be taken for the whole.
func (a *attempt) export(ctx context.Context, t *exportType, keyFor func(name string) string) error {
	format, err := sheet.ParseFormat(cmp.Or(a.task.Format, t.Format))
	if err != nil {
		return refuse(ErrInvalid, "format: %v", err)
	}
	values, err := t.params.resolve(a.data, a.at, a.lang)
	if err != nil {
		return err
	}
	file, err := a.tempFile()
	if err != nil {
		return err
	}
	defer release(file)
	out := &exporter{attempt: a, kind: t}
	out.begin = func(columns []sheet.Column) (err error) {
		out.writer, err = sheet.NewWriter(file, format, sheet.Layout{Name: t.Name, Columns: columns, TempDir: a.tempDir})
		return err
	}
	if err := out.finish(t.produce(ctx, out, values)); err != nil {
		return err
	}
	name := t.nameFile(a.at, format)
	key := keyFor(name)
	if err := a.save(ctx, key, file); err != nil {
		return err
	}
	a.task.ResultURL, a.task.ResultName, a.task.Rows = key, name, Rows{Read: out.rows, Written: out.rows}
	a.task.Committed = sayExported.in(a.lang, out.rows)
	if sheets := out.writer.Sheets(); sheets > 1 {
		a.task.Committed = comma.join(a.lang, a.task.Committed, saySheets.in(a.lang, sheets))
	}
	return nil
}

func (e *exporter) write(cells []sheet.Cell) error {
	if e.rows++; e.kind.pace.MaxRows > 0 && e.rows > int64(e.kind.pace.MaxRows) {
		return sayLongExport.refuse(e.lang, e.kind.pace.MaxRows)
	}
	if e.rows%progressEvery == 1 {
		e.report(sayExporting.in(e.lang, e.rows))
	}
	return e.writer.Write(cells)
}

// expect takes the rows to come, so that an export past max_rows is refused before it starts.
func (e *exporter) expect(total int64) error {
	if e.total = total; e.kind.pace.MaxRows > 0 && total > int64(e.kind.pace.MaxRows) {
		return sayLongExport.refuse(e.lang, e.kind.pace.MaxRows)
	}
	return nil
}

func (e *exporter) report(message string) {
	if e.total > 0 {
		e.total = max(e.total, e.rows) // rows may have been added since they were counted
	}
	e.run.Progress(e.rows, e.total, message)
}

// finish completes the file, unless producing its rows failed.
func (e *exporter) finish(err error) error {
	if e.writer != nil {
		defer e.writer.Discard()
	}
	if long, ok := errors.AsType[*sheet.TooLongError](err); ok {
		return sayLongExportCell.refuse(e.lang, long.Row, long.Column, long.Length)
	}
	if err != nil {
		return err
	}
	e.total = e.rows
	e.report(saySaving.in(e.lang))
	return e.writer.Close()
}

func (t *exportType) nameFile(at time.Time, format sheet.Format) string {
	name := cmp.Or(t.fileName.Expand(at), t.Name+at.Format("_20060102_150405"))
	for _, known := range []sheet.Format{sheet.XLSX, sheet.CSV} {
		name = strings.TrimSuffix(name, extension(known))
	}
	return cleanName(name) + extension(format)
}
