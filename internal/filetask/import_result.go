package filetask

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"example.com/schedulerd/internal/sheet"
)

// A decision settles the pending rows up to a line.
type decision struct {
	upTo    int
	outcome outcome
	refused []badRow // the exceptions, in order
}

// A resultWriter makes the result workbook on its own goroutine, as far as the decisions reach.
type resultWriter struct {
	file      *os.File
	layout    *layout
	lang      language
	decisions chan decision
	cancel    context.CancelFunc
	done      chan struct{}
	err       error

	current decision
	marks   map[outcome][]byte
	text    []byte
}

func (im *importer) startResult(ctx context.Context) (*resultWriter, error) {
	file, err := im.tempFile()
	if err != nil {
		return nil, err
	}
	w := &resultWriter{
		file: file, layout: im.layout, lang: im.lang, decisions: make(chan decision, 256), done: make(chan struct{}),
		marks: map[outcome][]byte{},
	}
	for outcome, mark := range map[outcome]phrase{
		imported: markImported, earlier: markEarlier, rejected: markUnsent, inDoubt: markDoubt, unsent: markUnsent, checked: markGood,
	} {
		w.marks[outcome] = []byte(mark.in(im.lang))
	}
	ctx, w.cancel = outlive(ctx, wrapUpTime)
	rows, page := im.spool.read(), sheet.Layout{Name: im.kind.Name, Columns: w.header(), TempDir: im.tempDir}
	go func() {
		defer close(w.done)
		w.err = w.write(ctx, rows, page)
	}()
	return w, nil
}

func (w *resultWriter) header() []sheet.Column {
	columns, result := slices.Clone(w.layout.columns), sheet.Column{Name: markHeader.in(w.lang)}
	if !w.layout.hasResult {
		return append(columns, result)
	}
	columns[w.layout.result] = result
	return columns
}

// decide never blocks on a writer that has failed: the import goes on without it.
func (w *resultWriter) decide(d decision) {
	select {
	case w.decisions <- d:
	case <-w.done:
	}
}

func (w *resultWriter) wait() error {
	<-w.done
	return w.err
}

func (w *resultWriter) abandon() {
	w.cancel()
	<-w.done
	release(w.file)
}

func (w *resultWriter) write(ctx context.Context, rows *spoolReader, page sheet.Layout) error {
	out, err := sheet.NewWriter(w.file, sheet.XLSX, page)
	if err != nil {
		return err
	}
	defer out.Discard()
	for line := 2; ; line++ {
		row, err := rows.next()
		if errors.Is(err, io.EOF) {
			return out.Close()
		}
		if err == nil {
			err = w.settle(ctx, row)
		}
		for ; err == nil && w.layout.keepLines && line < row.line; line++ {
			err = out.Write(nil)
		}
		if err == nil {
			err = out.Write(w.cells(row))
		}
		if err != nil {
			return err
		}
	}
}

// settle waits until a pending row is decided.
func (w *resultWriter) settle(ctx context.Context, row *checkedRow) error {
	if row.line%progressEvery == 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	for row.line > w.current.upTo {
		select {
		case w.current = <-w.decisions:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if refused := w.current.refused; len(refused) > 0 && refused[0].Line == row.line {
		refused[0].apply(row)
		w.current.refused = refused[1:]
	} else if row.outcome == pending {
		row.outcome = w.current.outcome
	}
	return nil
}

// cells is the user's row with its result.
func (w *resultWriter) cells(row *checkedRow) []sheet.Cell {
	const exactDigits = 15
	w.text = append(w.text[:0], w.marks[row.outcome]...)
	if len(row.reason) > 0 {
		w.text = append(append(w.text, colon.in(w.lang)...), row.reason...)
	}
	tooLong := false
	for i := range row.cells {
		switch cell := &row.cells[i]; {
		case !sheet.Fits(cell.Value):
			*cell, tooLong = sheet.Cell{Kind: sheet.Error, Value: []byte("#VALUE!"), Bad: true}, true
		case cell.Bad && cell.Kind == sheet.Float && len(cell.Value) > exactDigits:
			cell.Kind = sheet.Error // an ID that Excel rounded: what is typed over it will be text
		}
	}
	if tooLong {
		w.text = append(append(w.text, noteSeparator...), sayLongCell.in(w.lang)...)
	}
	result := sheet.Cell{Value: w.text, Bad: row.outcome == rejected || row.outcome == inDoubt}
	at := w.layout.result
	for len(row.cells) < at {
		row.cells = append(row.cells, sheet.Cell{})
	}
	if w.layout.hasResult && at < len(row.cells) {
		row.cells[at] = result
	} else {
		row.cells = slices.Insert(row.cells, at, result)
	}
	return row.cells
}
