package main

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/schedulerd/internal/testbed"
)

// A workload is a table, its files and the loads to time. The zero value of a field is as in the main case:
// a keyed snapshot of one GBK file with seven columns.
type workload struct {
	name   string
	rows   int
	stages []stage

	format   format
	extra    int  // more columns, of numbers
	longText bool // a quoted column of 2 KB, with line ends in it
	textKey  bool
	noKey    bool
	badRows  bool // one in a hundred
	mode     string

	files   int  // the rows are dealt into this many, which a wildcard matches
	sources bool // each file is a source with a scope of its own instead
	ballast int  // rows of another scope

	noInfile bool
	mostMB   float64
}

// A stage is one day's load.
type stage struct {
	name    string
	changed int     // one row in this many differs from the first day's; 0 is none
	must    float64 // the least speed, as a multiple of the script's
}

var (
	firstLoad = stage{name: "first load"}
	fewRows   = stage{name: "1% changed", changed: 100}
	everyRow  = stage{name: "every row changed", changed: 1}
)

func (s stage) atLeast(must float64) stage {
	s.must = must
	return s
}

func workloads(engine testbed.Engine, long bool) []workload {
	const million, some = 1_000_000, 100_000
	first, both := []stage{firstLoad}, []stage{firstLoad, fewRows}
	list := []workload{{name: "1M rows", rows: million, stages: []stage{firstLoad.atLeast(0.85), fewRows.atLeast(4), everyRow.atLeast(0.85)}, mostMB: 200}}
	if engine != testbed.SQLite {
		list = append(list, workload{name: "1M rows, local_infile off", rows: million, stages: []stage{firstLoad.atLeast(1.3)}, noInfile: true})
	}
	wide := []workload{
		{name: "100 rows", rows: 100, stages: both},
		{name: "100k rows", rows: some, stages: both},
		{name: "200 columns", rows: some / 10, extra: 193, stages: both},
		{name: "long quoted text", rows: some / 10, longText: true, stages: both},
		{name: "UTF-16", rows: some, format: utf16, stages: both},
		{name: "gzip", rows: some, format: gzipped, stages: both},
		{name: "xlsx", rows: some, format: workbook, stages: both},
		{name: "no key", rows: some, noKey: true, stages: both},
		{name: "text key", rows: some, textKey: true, stages: []stage{firstLoad, fewRows, everyRow}},
		{name: "upsert", rows: some, mode: "upsert", stages: both},
		{name: "append", rows: some, mode: "append", stages: first},
		{name: "1% bad rows", rows: some, badRows: true, stages: both},
		{name: "50 sources", rows: some, files: 50, sources: true, stages: both},
		{name: "5,000 small files", rows: some / 2, files: 5000, mode: "append", stages: first},
		{name: "1,000-row scope in 300k", rows: 1000, ballast: 3 * some, stages: both},
	}
	if engine == testbed.MariaDB || long { // on every engine they would triple the default set
		list = append(list, wide...)
	} else {
		list = append(list, wide[:2]...)
	}
	if long {
		list = append(list,
			workload{name: "10M rows", rows: 10 * million, stages: both, mostMB: 1024},
			workload{name: "1,000-row scope in 10M", rows: 1000, ballast: 10 * million, stages: both})
	}
	return list
}

func (w workload) scoped() bool { return w.sources || w.ballast > 0 }

func (w workload) fileCount() int { return max(w.files, 1) }

// columns lists the file's columns, each with its type.
func (w workload) columns() [][2]string {
	columns := [][2]string{
		{"cell_id", "BIGINT NOT NULL"},
		{"station_name", "VARCHAR(64)"},
		{"city", "VARCHAR(32)"},
		{"lac", "INT"},
		{"longitude", "DECIMAL(10,6)"},
		{"latitude", "DECIMAL(10,6)"},
		{"update_time", "DATETIME"},
	}
	if w.textKey {
		columns[0][1] = "VARCHAR(40) NOT NULL"
	}
	if w.longText {
		columns = append(columns, [2]string{"remark", "TEXT"})
	}
	for i := range w.extra {
		columns = append(columns, [2]string{fmt.Sprint("counter", i), "INT"})
	}
	return columns
}

func (w workload) columnNames() (names []string) {
	for _, column := range w.columns() {
		names = append(names, column[0])
	}
	return names
}

// schema creates the table, with a primary key and one secondary index.
func (w workload) schema(engine testbed.Engine) []string {
	definition, index := "", "city"
	for _, column := range w.columns() {
		definition += column[0] + " " + column[1] + ", "
	}
	if w.scoped() {
		definition, index = definition+"vendor VARCHAR(16) NOT NULL, ", "vendor"
	}
	switch {
	case !w.noKey:
		definition += "PRIMARY KEY (cell_id)"
	case engine == testbed.SQLite:
		definition += "id INTEGER PRIMARY KEY"
	default:
		definition += "id BIGINT AUTO_INCREMENT PRIMARY KEY"
	}
	return []string{"CREATE TABLE cell (" + definition + ")", "CREATE INDEX cell_second ON cell (" + index + ")"}
}

// feed is the YAML of the feed, for files in dir.
func (w workload) feed(dir string) string {
	text := fmt.Sprintf("  cells:\n    table: cell\n    server: omc\n    settle: 0s\n    mode: %s\n    header: false\n    columns: [%s]\n",
		cmp.Or(w.mode, "snapshot"), strings.Join(w.columnNames(), ", "))
	if w.format != workbook {
		text += "    delimiter: '|'\n"
	}
	if !w.noKey && w.mode != "append" {
		text += "    key: [cell_id]\n"
	}
	if w.badRows {
		text += "    max_bad_rows: 2%\n"
	}
	text += "    sources:\n"
	if !w.scoped() {
		return text + fmt.Sprintf("      - {name: hw, path: '%s/*', pick: all, scope: {}}\n", dir)
	}
	for file := range w.fileCount() {
		text += fmt.Sprintf("      - {name: %s, path: '%s/%[1]s', scope: {vendor: %[1]s}}\n", fileName(file), dir)
	}
	return text
}

func fileName(file int) string { return fmt.Sprintf("f%04d", file) }
