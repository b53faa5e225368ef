package ingest_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

// A model is a random table, and the rows that its scope must hold.
type model struct {
	*bed
	r     *rand.Rand
	kinds []kind
	rows  []modelRow
	next  int
}

type modelRow struct {
	code          int
	spelt, stored []string
}

// A shape is a way to tell rows apart, each of which is written by different statements.
type shape struct {
	columns string // AUTO stands for a generated id
	keyed   bool
}

var shapes = []shape{
	{"id AUTO, code INT", true},
	{"code BIGINT PRIMARY KEY", true},
	{"code VARCHAR(20) NOT NULL, PRIMARY KEY (vendor, code)", true},
	{"code VARCHAR(20)", true},
	{"id AUTO, code INT", false},
	{"code INT", false},
}

// Every database is held to one model, so they agree. MariaDB takes the first load by
// LOAD DATA, and MySQL, with local_infile off, by INSERT.
func TestAfterASnapshotTheScopeEqualsTheFileAndAForcedLoadWritesNothing(t *testing.T) {
	seeds := len(shapes)
	if n, err := strconv.Atoi(os.Getenv("SCHEDULERD_TEST_SEEDS")); err == nil {
		seeds = n
	}
	onEach(t, func(b *bed) {
		rows := 230
		if b.database.Engine == testbed.SQLite {
			rows = 40 // it has one way to insert, and is slow under the race detector
		}
		for seed := range seeds {
			b.Logf("seed %d", seed)
			m := newModel(b, seed)
			m.change(0, rows)
			for _, fraction := range []float64{0.1, 0.7, 1} {
				m.check()
				m.change(fraction, rows/10)
			}
			m.check()
		}
	})
}

func TestMariaDBWithNoLocalInfileTakesEveryTypeAndNamesARefusedRow(t *testing.T) {
	t.Parallel()
	testbed.NewDatabase(t, testbed.MariaDB) // to skip without it
	server, err := testbed.StartDatabase(t.Context(), testbed.MariaDB, append(testbed.QuickFlags(), "--local-infile=0")...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	database, err := server.NewDatabase(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	b := newBed(t, database)
	lines := []string{"code,lac"}
	for i := range 3500 {
		lines = append(lines, fmt.Sprintf("c%d,%d", i, i%2400))
	}
	b.exec("CREATE UNIQUE INDEX lac ON cell (lac)")
	b.put("cells.csv", lines...)
	b.wantFailure("cells.csv line 2402: table cell refuses the row")
	b.wantRows("SELECT COUNT(*) FROM cell", "0")

	m := newModel(b, 0)
	m.change(0, 2100)
	m.check()
	b.wantRows("SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'com_stmt_prepare'", "2")
}

func newModel(b *bed, seed int) *model {
	m := &model{bed: b, r: rand.New(rand.NewPCG(uint64(seed), 0))} //nolint:gosec // a repeatable test
	columns := "vendor VARCHAR(9) NOT NULL"
	for i, k := range kinds {
		declared := sqldb.DialectOf(b.db).Pick(k.mysql, k.sqlite)
		if declared != "" && (seed < 2 || (i+seed)%2 == 0 || m.r.IntN(4) == 0) {
			columns += fmt.Sprintf(", `c %d` %s", len(m.kinds), declared)
			m.kinds = append(m.kinds, k)
		}
	}
	shape := shapes[seed%len(shapes)]
	b.exec("DROP TABLE cell", "CREATE TABLE cell ("+columns+", "+strings.Replace(shape.columns, "AUTO", b.autoID(), 1)+")",
		"INSERT INTO cell (vendor, code) VALUES ('zte', 0)")
	b.feed.Scope, b.feed.Key = map[string]string{"vendor": `h'w\`}, nil
	if shape.keyed {
		b.feed.Key = []string{"code"}
	}
	return m
}

// change alters a fraction of the rows, drops a few, adds some, and may shuffle them.
func (m *model) change(fraction float64, added int) {
	m.rows = slices.DeleteFunc(m.rows, func(modelRow) bool { return m.r.IntN(15) == 0 })
	for i := range m.rows {
		if m.r.Float64() < fraction {
			m.rows[i] = m.row(m.rows[i].code)
		}
	}
	for range added {
		m.next++
		if m.rows = append(m.rows, m.row(m.next)); m.feed.Key == nil && m.r.IntN(5) == 0 {
			m.rows = append(m.rows, oneOf(m.r, m.rows...))
		}
	}
	if m.r.IntN(2) == 0 {
		m.r.Shuffle(len(m.rows), func(i, j int) { m.rows[i], m.rows[j] = m.rows[j], m.rows[i] })
	}
}

func (m *model) row(code int) modelRow {
	row := modelRow{code, []string{strconv.Itoa(code)}, []string{strconv.Itoa(code)}}
	for _, k := range m.kinds {
		spelt, stored := oneOf(m.r, "NULL", `\N`), "NULL"
		if m.r.IntN(8) > 0 {
			spelt, stored = k.make(m.r)
			spelt = `"` + strings.ReplaceAll(spelt, `"`, `""`) + `"`
		}
		row.spelt, row.stored = append(row.spelt, spelt), append(row.stored, stored)
	}
	return row
}

func (m *model) check() {
	m.Helper()
	lines, selected := []string{"code"}, "code"
	for i, k := range m.kinds {
		lines[0] += fmt.Sprintf(",c %d", i)
		selected += ", " + fmt.Sprintf(cmp.Or(sqldb.DialectOf(m.db).Pick(k.read[0], k.read[1]), "%s"), fmt.Sprintf("`c %d`", i))
	}
	var want []string
	for _, row := range m.rows {
		lines, want = append(lines, strings.Join(row.spelt, ",")), append(want, strings.Join(row.stored, "|"))
	}
	m.put("cells.csv", lines...)
	m.load(force)
	got := testbed.Rows(m, m.db, "SELECT "+selected+" FROM cell WHERE vendor <> 'zte'")
	slices.Sort(got)
	slices.Sort(want)
	if difference := gocmp.Diff(want, got); difference != "" {
		m.Fatalf("the table differs from the file:\n%.3000s", difference)
	}
	if again := m.load(ingest.Request{Force: true, DryRun: true}); again.Unchanged != again.Read || again.Deleted > 0 {
		examples, _ := json.Marshal(again.Examples)
		m.Fatalf("a second load would write %+v: %.2000s", again.Counts, examples)
	}
	m.wantRows("SELECT code FROM cell WHERE vendor = 'zte'", "0")
}
