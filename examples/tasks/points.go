package main

import (
	"context"
	"database/sql"

	"example.com/schedulerd/registry"
)

type grant struct {
	Phone  string `column:"手机号,required"`
	Points int    `column:"积分"`
}

// addPoints must not run twice for a row, and does not: each batch commits with the task's place in the file.
func addPoints() *registry.Import {
	return registry.DefineImport("points", registry.ImportHandler[grant]{
		Description: "Add points to members",
		Check: func(_ context.Context, _ *registry.Task, row grant) error {
			if row.Points < 1 || row.Points > 10_000 {
				return registry.Refuse("积分", "must be from 1 to 10000")
			}
			return nil
		},
		ExecuteTx: func(ctx context.Context, _ *registry.Task, tx *sql.Tx, batch *registry.Batch[grant]) error {
			for i, row := range batch.Rows {
				result, err := tx.ExecContext(ctx, "UPDATE member SET points = points + ? WHERE phone = ?", row.Points, row.Phone)
				if err != nil {
					return err
				}
				if found, err := result.RowsAffected(); err != nil {
					return err
				} else if found == 0 {
					batch.Refuse(i, registry.Refuse("手机号", "is not a member"))
				}
			}
			return nil
		},
	})
}
