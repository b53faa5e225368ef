package testbed

import (
	_ "embed" // for the script
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

//go:embed office.py
var openpyxlScript string

// A Sheet is what openpyxl finds in one sheet of a workbook.
type Sheet struct {
	Name      string
	Dimension string // as the file declares it
	Frozen    string // the first cell that scrolls
	Rows      [][]SheetCell
	Columns   []SheetColumn
}

// A SheetCell is a cell as openpyxl reads it.
type SheetCell struct {
	// Value is the type and the value, as in "text:007", "number:-5", "date:2026-03-04 00:00:00",
	// "time:5:06:07", "bool:True", "error:#N/A" or "formula:=1+1". A blank cell has "".
	Value  string
	Format string
	Fill   string // RRGGBB, or "" for none
}

// A SheetColumn is a column's own settings.
type SheetColumn struct {
	Width   float64
	Format  string
	Choices string
}

// Values returns each cell's Value, without the blanks that end a row.
func (s Sheet) Values() [][]string {
	rows := make([][]string, len(s.Rows))
	for i, row := range s.Rows {
		for len(row) > 0 && row[len(row)-1].Value == "" {
			row = row[:len(row)-1]
		}
		for _, cell := range row {
			rows[i] = append(rows[i], cell.Value)
		}
	}
	return rows
}

// Openpyxl reads a workbook with Debian's python3-openpyxl.
func Openpyxl(t testing.TB, path string) []Sheet {
	t.Helper()
	return runOpenpyxl(t, path, false)
}

// OpenpyxlOutline gives only each sheet's name and dimension, which is quick at any size.
func OpenpyxlOutline(t testing.TB, path string) []Sheet {
	t.Helper()
	return runOpenpyxl(t, path, true)
}

func runOpenpyxl(t testing.TB, path string, outline bool) (sheets []Sheet) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Program(t, "/usr/bin/python3"), "-c", openpyxlScript, path, strconv.FormatBool(outline)) //nolint:gosec // our own script
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if strings.Contains(stderr.String(), "No module named 'openpyxl'") {
		Missing(t, "openpyxl is not installed; Debian has it as python3-openpyxl")
	}
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("openpyxl on %s: %v\n%s", path, err, &stderr)
	}
	if err := json.Unmarshal(out, &sheets); err != nil {
		t.Fatal(err)
	}
	return sheets
}

// LibreOffice opens each file and saves it as xlsx, which shows what it understood. CSV is taken
// as UTF-8, with formulas evaluated. The files need different names; the copies are returned in order.
func LibreOffice(t testing.TB, paths ...string) []string {
	t.Helper()
	dir := t.TempDir()
	args := []string{"-env:UserInstallation=file://" + t.TempDir(), "--headless", "--convert-to", "xlsx", "--outdir", dir}
	if filepath.Ext(paths[0]) == ".csv" {
		args = append(args, "--infilter=CSV:44,34,76,1,,1033,false,true,false,false,false,0,true")
	}
	cmd := exec.CommandContext(t.Context(), Program(t, "soffice"), append(args, paths...)...) //nolint:gosec // the test's own files
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("LibreOffice: %v\n%s", err, out)
	}
	copies := make([]string, len(paths))
	for i, path := range paths {
		copies[i] = filepath.Join(dir, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))+".xlsx")
	}
	return copies
}
