package filetask

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sheet"
)

// Template makes the empty workbook that a user fills in for an import.
func (s *Service) Template(ctx context.Context, businessType, lang string) (*Download, error) {
	t := s.imports[businessType]
	if t == nil {
		return nil, unknownType(KindImport, businessType, languageOf(lang, english))
	}
	target, _, err := t.inspect(ctx, s.zone)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	language := languageOf(lang, t.lang)
	layout := sheet.Layout{Name: cmp.Or(t.reading.Sheet, t.Name), Columns: t.templateColumns(target, language), TempDir: s.tempDir}
	writer, err := sheet.NewWriter(&file, sheet.XLSX, layout)
	if err == nil {
		err = writer.Close()
	}
	if err != nil {
		return nil, err
	}
	return &Download{
		ReadSeekCloser: inMemory{bytes.NewReader(file.Bytes())}, Size: int64(file.Len()),
		Name: sayTemplateName.in(language, cleanName(t.Name)), ContentType: sheet.XLSX.ContentType(),
	}, nil
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

// templateColumns describes each field that a file is expected to have.
func (t *importType) templateColumns(target convert.Target, lang language) []sheet.Column {
	fields := t.reading.Columns.Fields
	if len(fields) == 0 {
		fields = fieldsOfTable(target)
	}
	columns := make([]sheet.Column, len(fields))
	for i, field := range fields {
		columns[i].Name = field.Header
		for _, name := range field.Columns {
			columns[i].Name = cmp.Or(columns[i].Name, name)
			if at := findColumn(target.Columns, name); at >= 0 {
				t.describe(&columns[i], target.Columns[at], indexFold(target.Key, name) >= 0)
			}
		}
		columns[i].Name = cmp.Or(columns[i].Name, sayUnusedColumn.in(lang))
	}
	return columns
}

// fieldsOfTable stands in for `columns`: every column that a user could be expected to fill.
func fieldsOfTable(target convert.Target) []convert.Field {
	var fields []convert.Field
	for _, c := range target.Columns {
		automatic := slices.Contains([]convert.DefaultKind{convert.AutoDefault, convert.NowDefault, convert.ComputedDefault}, c.DefaultKind)
		if indexFold(target.Filled, c.Name) < 0 && (!automatic || indexFold(target.Key, c.Name) >= 0) {
			fields = append(fields, convert.Field{Columns: []string{c.Name}})
		}
	}
	return fields
}

func (t *importType) describe(field *sheet.Column, c convert.Column, isKey bool) {
	field.Text = field.Text || holdsText(c)
	field.Required = field.Required || isKey || !c.Nullable && c.DefaultKind == convert.NoDefault && !holdsText(c)
	if c.Type == convert.Enum {
		field.Choices = c.Members
	}
	for name, rule := range t.reading.Rules {
		if !strings.EqualFold(name, c.Name) {
			continue
		}
		field.Required = field.Required || rule.Required
		if len(rule.OneOf) > 0 {
			field.Choices = rule.OneOf
		}
	}
}
