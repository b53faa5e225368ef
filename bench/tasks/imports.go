package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"time"

	"example.com/schedulerd/bench/rig"
)

const calamine = "calamine's parse"

func (s *site) dryRun(ctx context.Context, name string) error {
	return s.dryRunOf(ctx, name, dataset{rows: fullRows}, 2)
}

func (s *site) dryRunDistinct(ctx context.Context, name string) error {
	return s.dryRunOf(ctx, name, dataset{rows: fullRows, distinct: true}, 0)
}

func (s *site) dryRunThird(ctx context.Context, name string) error {
	return s.dryRunOf(ctx, name, dataset{rows: fullRows / 3}, 0)
}

func (s *site) dryRunOf(ctx context.Context, name string, d dataset, must float64) error {
	path, parse, err := s.files.workbook(ctx, d)
	if err != nil {
		return err
	}
	m, err := s.fastest(ctx, counts{good: d.rows}, "import", "products", path, "--dry-run")
	if err == nil {
		s.report(name, m, calamine, parse, must)
	}
	return err
}

func (s *site) dryRunCSV(ctx context.Context, name string) error {
	d := dataset{rows: fullRows}
	path, err := s.files.csv(d)
	if err != nil {
		return err
	}
	m, err := s.fastest(ctx, counts{good: d.rows}, "import", "products", path, "--dry-run")
	if err != nil {
		return err
	}
	reader := csv.NewReader(bytes.NewReader(d.csv()))
	reader.ReuseRecord = true
	start := time.Now()
	for err == nil {
		_, err = reader.Read()
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	s.report(name, m, "encoding/csv's split", time.Since(start), 0)
	return nil
}

func (s *site) importWorkbook(ctx context.Context, name string) error {
	path, parse, err := s.files.workbook(ctx, dataset{rows: fullRows})
	if err != nil {
		return err
	}
	first, err := s.importWhole(ctx, name, path)
	if err != nil {
		return err
	}
	s.Compare(name, first.Wall, calamine, parse, 0)
	again, err := s.task(ctx, counts{good: fullRows}, "import", "products", path, "-o", "again.xlsx")
	if err == nil {
		s.Compare(name+", of rows that are there", again.Wall, calamine, parse, 0)
	}
	return err
}

func (s *site) importCSV(ctx context.Context, name string) error {
	path, err := s.files.csv(dataset{rows: fullRows})
	if err == nil {
		_, err = s.importWhole(ctx, name, path)
	}
	return err
}

// importWhole imports into the empty table, and reports it beside the bare INSERTs of the same rows.
func (s *site) importWhole(ctx context.Context, name, path string) (rig.Measure, error) {
	floor, err := s.insert(ctx, dataset{rows: fullRows})
	if err != nil {
		return rig.Measure{}, err
	}
	for _, statement := range []string{"DROP TABLE product", createTable} {
		if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return rig.Measure{}, err
		}
	}
	m, err := s.task(ctx, counts{good: fullRows}, "import", "products", path, "-o", "result.xlsx")
	if err != nil {
		return m, err
	}
	if stored, err := s.count(ctx, "product"); err != nil || stored != fullRows {
		return m, errors.Join(err, fmt.Errorf("the table has %d rows", stored))
	}
	s.report(name, m, "bare INSERTs", floor, 0)
	return m, nil
}

func (s *site) importBad(ctx context.Context, name string) error {
	path, parse, err := s.files.workbook(ctx, dataset{rows: fullRows, bad: true})
	if err != nil {
		return err
	}
	m, err := s.task(ctx, counts{bad: fullRows}, "import", "products", path, "-o", "result.xlsx")
	if err == nil {
		s.report(name, m, calamine, parse, 0)
	}
	return err
}

// small shows the fixed cost of a task, beside a command that does nothing.
func (s *site) small(ctx context.Context, name string) error {
	path, _, err := s.files.workbook(ctx, dataset{rows: smallRows})
	if err != nil {
		return err
	}
	idle, err := rig.Time(s.command(ctx, "version"))
	if err != nil {
		return err
	}
	for _, args := range [][]string{{"import", "products", path}, {"export", "products"}} {
		m, err := s.fastest(ctx, counts{good: smallRows}, append(args, "-o", "out.xlsx")...)
		if err != nil {
			return err
		}
		s.Compare("xlsx "+args[0]+" of "+name, m.Wall, "`version`", idle.Wall, 0)
	}
	return nil
}
