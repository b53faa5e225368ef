package main

import (
	"context"
	"fmt"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

// export fills the table and times an export of it.
func (s *site) export(ctx context.Context, businessType, output string) (rig.Measure, error) {
	if _, err := s.insert(ctx, dataset{rows: fullRows}); err != nil {
		return rig.Measure{}, err
	}
	return s.fastest(ctx, counts{good: fullRows}, "export", businessType, "-o", output)
}

func (s *site) exportWorkbook(ctx context.Context, name string) error {
	peer, peerMB, err := s.files.bestWrite(ctx, dataset{rows: fullRows})
	if err != nil {
		return err
	}
	m, err := s.export(ctx, "products", "out.xlsx")
	if err != nil {
		return err
	}
	if s.engine != testbed.MariaDB {
		s.report(name, m, "libxlsxwriter's write", peer, 0)
		return nil
	}
	s.report(name, m, "libxlsxwriter's write", peer, 1.5)
	size, err := fileMB(s.path("out.xlsx"))
	s.Add(rig.Row{
		Case: name + ": file size", Ours: fmt.Sprintf("%.1f MB", size), Peer: fmt.Sprintf("libxlsxwriter %.1f MB", peerMB),
		Ratio: fmt.Sprintf("%.2fx the size", size/peerMB), Target: rig.Verdict("1.25x", size <= 1.25*peerMB),
	})
	return err
}

func (s *site) exportTenfold(ctx context.Context, name string) error {
	once, err := s.export(ctx, "products", "once.xlsx")
	if err != nil {
		return err
	}
	if _, err := s.db.ExecContext(ctx, "CREATE TABLE ten AS SELECT id FROM product LIMIT 10"); err != nil {
		return err
	}
	m, err := s.task(ctx, counts{good: 10 * fullRows}, "export", "tenfold", "-o", "tenfold.xlsx")
	if err != nil {
		return err
	}
	s.Compare(name, m.Wall, "ten times 300,000 rows", 10*once.Wall, 0)
	s.Add(rig.Row{
		Case: name + ": peak memory", Ours: fmt.Sprintf("%.0f MB", m.PeakMB), Peer: fmt.Sprintf("300,000 rows %.0f MB", once.PeakMB),
		Target: rig.Verdict("flat", m.PeakMB <= 1.25*once.PeakMB),
	})
	return nil
}

func (s *site) exportCSV(ctx context.Context, name string) error {
	m, err := s.export(ctx, "products_csv", "out.csv")
	if err != nil {
		return err
	}
	floor, err := s.scan(ctx)
	s.report(name, m, "bare SELECT", floor, 0)
	return err
}
