package table

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

const (
	fewestBulkRows = 200
	// InnoDB reserves ids for a bulk insert by 1, 2, 4 and so on. This many rows use them all.
	bulkRows  = 1<<14 - 1
	bulkBytes = 4 << 20
)

// loadData sends rows by LOAD DATA LOCAL, which cuts, zeroes and skips what INSERT would
// refuse. So unless every row went in with no warning, it undoes them all and reports false.
func (e *editor) loadData(ctx context.Context, changes []change) (loaded bool, err error) {
	if _, err := e.tx.ExecContext(ctx, "SAVEPOINT bulk"); err != nil {
		return false, err
	}
	name := rand.Text() // readers are global to the process
	mysql.RegisterReaderHandler(name, func() io.Reader { return &bulkReader{columns: e.written(), fixed: e.fixedValues, changes: changes} })
	defer mysql.DeregisterReaderHandler(name)

	affected, err := rowsAffected(e.tx.ExecContext(ctx, e.loadDataStatement(name)))
	switch code := sqldb.MySQLCode(err); {
	case code == 1148 || code == 3948 || code == 4166: // local_infile is off
		return false, nil
	case err == nil:
		var warnings int
		if err := e.tx.QueryRowContext(ctx, "SELECT @@warning_count").Scan(&warnings); err != nil {
			return false, err
		}
		if warnings == 0 && affected == int64(len(changes)) {
			return true, nil
		}
	case refusalKind(err) == "":
		return false, err
	}
	_, err = e.tx.ExecContext(ctx, "ROLLBACK TO SAVEPOINT bulk")
	return false, err
}

// fillsEnough reports whether every column left out has a default, so that LOAD DATA has none to make up.
func (l *layout) fillsEnough() bool {
	written := l.written()
	return !slices.ContainsFunc(l.columns, func(c *column) bool {
		return !c.Nullable && !c.generated && c.DefaultKind == convert.NoDefault && !slices.Contains(written, c)
	})
}

func (l *layout) loadDataStatement(reader string) string {
	var assignments []string
	fields := commas(l.written(), func(i int, c *column) string {
		variable := "@c" + strconv.Itoa(i)
		value := c.stored(variable)
		if c.isBinary() {
			value = "UNHEX(" + variable + ")"
		}
		if value == variable {
			return c.quoted
		}
		assignments = append(assignments, c.quoted+" = "+value)
		return variable
	})
	statement := "LOAD DATA LOCAL INFILE 'Reader::" + reader + "' INTO TABLE " + l.quoted() +
		" CHARACTER SET utf8mb4 FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' (" + fields + ")"
	if assignments != nil {
		statement += " SET " + strings.Join(assignments, ", ")
	}
	return statement
}

// A bulkReader writes rows as lines while the server takes in the earlier ones. It never
// blocks or fails: a context could not interrupt it, and half a line would be loaded.
type bulkReader struct {
	columns []*column
	fixed   packed
	changes []change
	values  [][]byte
	text    []byte
	sent    int
}

func (r *bulkReader) Read(p []byte) (int, error) {
	if r.sent == len(r.text) {
		r.text, r.sent = r.text[:0], 0
		for ; len(r.changes) > 0 && len(r.text) < 64<<10; r.changes = r.changes[1:] {
			r.values = r.fixed.unpack(r.changes[0].row.unpack(r.values[:0]))
			for i, c := range r.columns {
				r.text = append(appendField(r.text, c, r.values[i]), '\t')
			}
			r.text[len(r.text)-1] = '\n'
		}
	}
	if len(r.text) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.text[r.sent:])
	r.sent += n
	return n, nil
}

func appendField(line []byte, c *column, value []byte) []byte {
	switch {
	case value == nil:
		return append(line, `\N`...)
	case c.isBinary():
		return hex.AppendEncode(line, value)
	case c.Type == convert.Float:
		return appendExactFloat(line, value)
	}
	for _, b := range value {
		if b == '\\' || b == '\t' || b == '\n' {
			line = append(line, '\\')
		}
		line = append(line, b)
	}
	return line
}
