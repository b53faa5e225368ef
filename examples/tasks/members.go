package main

import (
	"context"

	"example.com/schedulerd/registry"
)

type memberParams struct {
	MinPoints *int `param:"min_points"`
}

type member struct {
	Phone  string `column:"手机号"`
	Name   string `column:"姓名"`
	Points int    `column:"积分"`
}

// listMembers pages by key, so that a late page costs no more than the first.
func listMembers() *registry.Export {
	return registry.DefineExport("members", registry.ExportHandler[memberParams, member]{
		Description: "Members and their points",
		Check: func(ctx context.Context, task *registry.Task, p memberParams) (total int64, err error) {
			err = task.DB.QueryRowContext(ctx, "SELECT COUNT(*) FROM member WHERE points >= COALESCE(?, 0)", p.MinPoints).Scan(&total)
			return total, err
		},
		Execute: nextMembers,
	})
}

func nextMembers(ctx context.Context, task *registry.Task, p memberParams, page registry.Page[member]) ([]member, error) {
	var after string
	if page.Last != nil {
		after = page.Last.Phone
	}
	rows, err := task.DB.QueryContext(ctx,
		"SELECT phone, name, points FROM member WHERE points >= COALESCE(?, 0) AND phone > ? ORDER BY phone LIMIT ?", p.MinPoints, after, page.Size)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var members []member
	for rows.Next() {
		var m member
		if err := rows.Scan(&m.Phone, &m.Name, &m.Points); err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	return members, rows.Err()
}
