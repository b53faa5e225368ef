package console

import "example.com/schedulerd/internal/ops"

const changesPerPage = 50

type changesPage struct {
	Changes []ops.AuditEntry
	Pager   pager
}

func (v *visit) changes() error {
	changes, err := v.Ops.Audit(v.ctx, v.actor, v.query.Get("target"), v.cursor("before"), changesPerPage+1)
	if err != nil {
		return err
	}
	var next int64
	if len(changes) > changesPerPage {
		changes = changes[:changesPerPage]
		next = changes[changesPerPage-1].ID
	}
	return v.render("changes", changesPage{changes, pagerFor(v, "before", next)})
}
