package filetask

import (
	"context"
	"fmt"
	"time"

	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/registry"
)

// handlerExport is the type that a compiled-in handler describes.
func handlerExport(h *registry.Export, zone *time.Location) (*exportType, error) {
	var all params
	for _, field := range h.Params {
		if isTaskField(field.Name) {
			return nil, fmt.Errorf("param %q: the name is kept for the task's own; read it from the Task", field.Name)
		}
		p, err := newParam(field.Name, ExportParam{Type: string(field.Type), Optional: !field.Required}, field.Bits, zone)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	t := newExportType(Type{Name: h.Name, Description: h.Description}, english, h.Pace, all, zone)
	t.inspect = func(context.Context) error { return nil }
	t.produce = func(ctx context.Context, out *exporter, values registry.Values) error {
		return produceBatches(ctx, h, out, values)
	}
	return t, nil
}

func produceBatches(ctx context.Context, h *registry.Export, out *exporter, values registry.Values) error {
	var total int64
	var next registry.NextBatch
	err := out.callHandler(func() (err error) {
		total, next, err = h.Start(ctx, out.forHandler(), values)
		return err
	})
	if err == nil {
		err = out.expect(total)
	}
	columns, cells := describeFields(h.Columns)
	if err == nil {
		err = out.begin(columns)
	}
	var writeErr error // ours, and so not the handler's fault
	emit := func(row registry.Values) error {
		for i := range cells {
			cells[i].Value = row[i]
		}
		writeErr = out.write(cells)
		return writeErr
	}
	for err == nil {
		var rows int
		err = out.callHandler(func() (err error) {
			rows, err = next(ctx, out.kind.pace.BatchSize, emit)
			return err
		})
		if writeErr != nil {
			return writeErr
		}
		if err != nil || rows == 0 {
			break
		}
		out.report(sayExporting.in(out.lang, out.rows))
		err = sleep(ctx, out.kind.pace.BatchPause)
	}
	return err
}

func describeFields(fields []registry.Field) ([]sheet.Column, []sheet.Cell) {
	kinds := map[registry.FieldType]sheet.Kind{
		registry.TextField: sheet.Text, registry.IntegerField: sheet.Number, registry.NumberField: sheet.Number,
		registry.BooleanField: sheet.Bool, registry.DateField: sheet.Date, registry.DateTimeField: sheet.Date,
	}
	columns, cells := make([]sheet.Column, len(fields)), make([]sheet.Cell, len(fields))
	for i, field := range fields {
		columns[i].Name, cells[i].Kind = field.Name, kinds[field.Type]
	}
	return columns, cells
}
