package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"example.com/schedulerd/internal/sqldb"
)

// Evict removes a node that is not live, unless it has renewed since it was read.
// From then on it cannot renew, and its runs are orphans.
func (s *Store) Evict(ctx context.Context, node Node) (evicted bool, err error) {
	statement := "DELETE FROM node WHERE id = ? AND " + s.expired()
	if s.dialect == sqldb.SQLite {
		statement = "DELETE FROM node WHERE id = ?" // its process is dead
		path, err := s.nodeFile(ctx, node.ID)
		if err == nil {
			err = removeFile(path)
		}
		if err != nil {
			return false, err
		}
	}
	result, err := sqldb.Exec(ctx, s.db, statement, node.ID)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

const nodeless = "NOT EXISTS (SELECT 1 FROM node WHERE node.id = job_instance.node)"

// EndOrphans ends the runs whose node is gone, queues the further attempts that they
// are due, and frees the slots that such nodes still held. A run that was reserved for
// one ends when its turn comes. It returns how many it ended.
func (s *Store) EndOrphans(ctx context.Context) (int, error) {
	ids, err := sqldb.Collect(ctx, s.db, sqldb.Column[int64],
		"SELECT id FROM job_instance"+s.using("job_instance_queue")+" WHERE state = 'running' AND "+nodeless+
			" UNION SELECT id"+s.inLanes()+" AND lane_slot IS NOT NULL AND (state = 'over' OR node IS NOT NULL) AND "+nodeless)
	if err != nil {
		return 0, err
	}
	total := 0
	for chunk := range slices.Chunk(ids, endBatch) {
		var ended int
		err := s.transact(ctx, func(tx *sql.Tx) (err error) {
			ended, err = s.endOrphans(ctx, tx, chunk)
			return err
		})
		if err != nil {
			return total, err
		}
		total += ended
	}
	return total, nil
}

func (s *Store) endOrphans(ctx context.Context, tx *sql.Tx, ids []int64) (int, error) {
	runs, err := s.lockRuns(ctx, tx, ids, "(state <> 'queued' OR node IS NOT NULL) AND "+nodeless)
	if err != nil {
		return 0, err
	}
	var endings []ending
	var lingering []Run
	for _, run := range runs {
		if run.state == Over {
			lingering = append(lingering, run)
			continue
		}
		e := s.endingOf(run, Interrupted, fmt.Sprintf("node %s was lost", run.Node))
		e.retry = true
		endings = append(endings, e)
	}
	if err := s.leaveLanes(ctx, tx, lingering); err != nil {
		return 0, err
	}
	return len(endings), s.end(ctx, tx, endings)
}
