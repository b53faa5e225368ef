package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
)

const (
	scheduleSubject  = "schedule:"
	noticeRowsAtOnce = 200
	maxNoticeMessage = 4000 // bytes; escaped as JSON, it still fits a TEXT column
)

// noticeKey names a row of notice. What shares a key is folded.
type noticeKey struct {
	subject, target string
	event           notify.Event
}

const whereNoticeKey = " WHERE subject = ? AND target = ? AND event = ?"

// keyOfNotice gives each completed run and each task a subject of its own: programs act on every one.
func keyOfNotice(target string, n notify.Notice) noticeKey {
	switch n.Event {
	case notify.TaskFinished:
		return noticeKey{"task:" + n.Task.ID, target, n.Event}
	case notify.Completed:
		return noticeKey{"run:" + strconv.FormatInt(n.RunID, 10), target, n.Event}
	default:
		return noticeKey{scheduleSubject + n.Schedule, target, n.Event}
	}
}

// compare is the primary key's order, in which writers lock rows so as not to deadlock.
func (k noticeKey) compare(other noticeKey) int {
	return cmp.Or(cmp.Compare(k.subject, other.subject), cmp.Compare(k.target, other.target), cmp.Compare(k.event, other.event))
}

// An outbox gathers one transaction's changes to notice.
type outbox struct {
	added    map[noticeKey]notify.Notice
	standing map[noticeKey]bool
	resolved []noticeKey
}

func newOutbox() *outbox {
	return &outbox{added: map[noticeKey]notify.Notice{}, standing: map[noticeKey]bool{}}
}

func (b *outbox) add(target string, n notify.Notice) {
	key := keyOfNotice(target, n)
	n.Count, n.Message = b.added[key].Count+1, Clip(n.Message, maxNoticeMessage)
	b.added[key], b.standing[key] = n, n.Event.IsProblem()
}

// resolve ends the target's standing problems that n ends, and reports whether there were any.
func (b *outbox) resolve(target string, n news) bool {
	before := len(b.resolved)
	for _, event := range n.ends {
		if key := (noticeKey{scheduleSubject + n.Schedule, target, event}); b.standing[key] {
			b.standing[key], b.resolved = false, append(b.resolved, key)
		}
	}
	return len(b.resolved) > before
}

// writeOutbox leaves a row's due_at where it is, which is how a repeat waits.
func (s *Store) writeOutbox(ctx context.Context, tx *sql.Tx, b *outbox) error {
	now := sqldb.At(s.Now())
	slices.SortFunc(b.resolved, noticeKey.compare)
	for _, k := range b.resolved {
		if _, err := tx.ExecContext(ctx, "UPDATE notice SET standing = 0, due_at = COALESCE(due_at, ?)"+whereNoticeKey, now, k.subject, k.target, k.event); err != nil {
			return err
		}
	}
	fold := s.dialect.Pick(
		` ON DUPLICATE KEY UPDATE latest = VALUES(latest), happened_at = VALUES(happened_at), unsent = unsent + VALUES(unsent),
			standing = VALUES(standing), due_at = COALESCE(due_at, VALUES(due_at))`,
		` ON CONFLICT DO UPDATE SET latest = excluded.latest, happened_at = excluded.happened_at, unsent = unsent + excluded.unsent,
			standing = excluded.standing, due_at = COALESCE(due_at, excluded.due_at)`)
	var rows [][]any
	for _, k := range slices.SortedFunc(maps.Keys(b.added), noticeKey.compare) {
		n := b.added[k]
		latest, err := json.Marshal(n)
		if err != nil {
			return err
		}
		rows = append(rows, []any{k.subject, k.target, k.event, string(latest), sqldb.At(n.At), n.Count, b.standing[k], now})
	}
	return s.insertRows(ctx, tx, "INSERT INTO notice (subject, target, event, latest, happened_at, unsent, standing, due_at)", fold, rows)
}
