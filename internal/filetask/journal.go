package filetask

import (
	"context"
	"encoding/json"
	"errors"
	"math"

	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/store"
)

// maxReason is the most that a row's reason or a task's failure keeps, in bytes.
const maxReason = 2000

// A badRow says why a row was not imported.
type badRow struct {
	Line   int    `json:"line"`
	Fields []int  `json:"fields,omitempty"` // the cells to mark, from 0
	Reason string `json:"reason"`
}

// apply rejects row.
func (b badRow) apply(row *checkedRow) {
	row.outcome, row.values = rejected, row.values[:0]
	row.reason = []byte(clip(b.Reason, maxReason))
	for _, field := range b.Fields {
		for len(row.cells) <= field { // a sheet's row stops at its last filled cell
			row.cells = append(row.cells, sheet.Cell{})
		}
		row.cells[field].Bad = true
	}
}

// badRowOf is the reverse of apply.
func badRowOf(row *checkedRow) badRow {
	bad := badRow{Line: row.line, Reason: string(row.reason)}
	for i := range row.cells {
		if row.cells[i].Bad {
			bad.Fields = append(bad.Fields, i)
		}
	}
	return bad
}

func encodeBadRows(rows []badRow) string {
	if len(rows) == 0 {
		return ""
	}
	text, _ := json.Marshal(rows) // numbers and strings always encode
	return string(text)
}

// A journal replays the bad rows of the batches that earlier attempts committed. Checking
// those rows again would not do: the data, the config and the table may all have changed.
type journal struct {
	store *store.Store
	task  int64
	upTo  int // the last line that rows covers
	rows  map[int]badRow
}

// find must be called in order of line.
func (j *journal) find(ctx context.Context, line int) (badRow, bool, error) {
	if line > j.upTo {
		if err := j.load(ctx, line); err != nil {
			return badRow{}, false, err
		}
	}
	bad, found := j.rows[line]
	return bad, found, nil
}

func (j *journal) load(ctx context.Context, line int) error {
	text, upTo, err := j.store.TaskBadRows(ctx, j.task, line)
	j.upTo, j.rows = upTo, map[int]badRow{}
	if errors.Is(err, store.ErrNotFound) {
		j.upTo = math.MaxInt
		return nil
	}
	var rows []badRow
	if err == nil {
		err = json.Unmarshal(text, &rows)
	}
	for _, bad := range rows {
		j.rows[bad.Line] = bad
	}
	return err
}
