package worker

import (
	"context"
	"database/sql"
	"slices"
	"sync"
	"time"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
)

// reap removes the nodes whose leases have run out, and ends their runs.
func (w *Worker) reap(ctx context.Context) error {
	t := w.keeper.term.Load()
	if !t.holds() || time.Now().Before(t.judgeFrom) {
		return nil
	}
	nodes, err := w.store.Nodes(ctx)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if node.Live || node.ID == t.node {
			continue
		}
		rejoined := slices.ContainsFunc(nodes, func(other store.Node) bool { return other.Live && other.Owner == node.Owner })
		if !rejoined {
			w.killConnections(ctx, node)
		}
		evicted, err := w.store.Evict(ctx, node)
		if err != nil {
			return err
		}
		if evicted {
			w.log.Warn("a node was lost; its runs are taken over", "node", node.ID, "last_heard", node.HeartbeatAt)
		}
	}
	ended, err := w.store.EndOrphans(ctx)
	if ended > 0 {
		w.announceEndings()
	}
	return err
}

// killConnections frees the locks of a node that is frozen or cut off, and stops its
// statements. It comes before the eviction, so that if this node dies too, another does it.
func (w *Worker) killConnections(ctx context.Context, node store.Node) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout/3)
	defer cancel()
	all := []*sql.DB{w.store.DB()}
	if w.options.Databases != nil {
		all = append(all, w.options.Databases()...)
	}
	var kills sync.WaitGroup
	for _, db := range all {
		kills.Go(func() {
			if err := sqldb.KillOwner(ctx, db, node.Owner); err != nil {
				w.log.Warn("a lost node's connections could not be killed", "node", node.ID, "error", err)
			}
		})
	}
	kills.Wait()
}
