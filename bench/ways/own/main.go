// Command own is schedulerd with a job, an import and an export written against the Go API.
// They do the same work as the built-in ones that they are timed beside.
package main

import (
	"context"
	"database/sql"
	"strings"

	"example.com/schedulerd"
	"example.com/schedulerd/registry"
)

type item struct {
	ID    int64   `column:"id"`
	Name  string  `column:"name"`
	Price float64 `column:"price"`
}

func nothing(context.Context, *registry.Run, struct{}) error { return nil }

func insert(ctx context.Context, _ *registry.Task, tx *sql.Tx, batch *registry.Batch[item]) error {
	var args []any
	for _, row := range batch.Rows {
		args = append(args, row.ID, row.Name, row.Price)
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO item VALUES "+strings.Repeat(",(?,?,?)", len(batch.Rows))[1:], args...) //nolint:gosec // only placeholders
	return err
}

func list(ctx context.Context, task *registry.Task, _ struct{}, page registry.Page[item]) (items []item, err error) {
	after := int64(0)
	if page.Last != nil {
		after = page.Last.ID
	}
	rows, err := task.DB.QueryContext(ctx, "SELECT id, name, price FROM item WHERE id > ? ORDER BY id LIMIT ?", after, page.Size)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var row item
		if err := rows.Scan(&row.ID, &row.Name, &row.Price); err != nil {
			return nil, err
		}
		items = append(items, row)
	}
	return items, rows.Err()
}

func main() {
	schedulerd.Main(
		registry.Define("nothing", nothing),
		registry.DefineImport("own", registry.ImportHandler[item]{ExecuteTx: insert}),
		registry.DefineExport("own", registry.ExportHandler[struct{}, item]{Execute: list}))
}
