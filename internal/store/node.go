package store

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// Abilities are the job keys that a node has, each with its entries in the node's config.
type Abilities map[string][]string

// Has reports whether a run of this key and entry can be claimed. Any node with the key
// can take a run that names no entry.
func (a Abilities) Has(key, entry string) bool {
	entries, ok := a[key]
	return ok && (entry == "" || slices.Contains(entries, entry))
}

// condition is Has in SQL, on job_instance.
func (a Abilities) condition() (string, []any) {
	if len(a) == 0 {
		return "(1 = 0)", nil
	}
	keys := slices.Sorted(maps.Keys(a))
	marks, args := in(keys)
	condition := "(entry = '' AND job_key IN " + marks
	for _, key := range keys {
		if len(a[key]) > 0 {
			marks, entries := in(a[key])
			condition, args = condition+" OR job_key = ? AND entry IN "+marks, append(append(args, key), entries...)
		}
	}
	return condition + ")", args
}

// The kinds of node.
const (
	NodeServe = "serve"
	NodeCLI   = "cli" // a command that is running one job
)

// A Node is a process that holds a lease.
type Node struct {
	ID          string
	Owner       string // marks its connections
	Host        string
	PID         int
	Kind        string
	Version     string
	Workers     int
	Abilities   Abilities
	Lease       time.Duration
	StartedAt   time.Time
	HeartbeatAt time.Time
	Live        bool
}

// Nodes lists the nodes, oldest first. One that is not live is listed until another takes over its runs.
func (s *Store) Nodes(ctx context.Context) ([]Node, error) {
	nodes, err := sqldb.Collect(ctx, s.db, scanNode, "SELECT id, owner, host, pid, kind, version, workers, abilities, lease_ms, "+
		"started_at, heartbeat_at, NOT "+s.expired()+" FROM node ORDER BY started_at, id")
	if err != nil || s.dialect != sqldb.SQLite {
		return nodes, err
	}
	for i, node := range nodes {
		if nodes[i].Live, err = s.holdsFile(ctx, node.ID); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (s *Store) expired() string { return "(heartbeat_at < " + s.dialect.NowPlus("-lease_ms") + ")" }

func scanNode(row sqldb.Row) (n Node, err error) {
	var abilities []byte
	var leaseMS int64
	err = row.Scan(&n.ID, &n.Owner, &n.Host, &n.PID, &n.Kind, &n.Version, &n.Workers, &abilities, &leaseMS,
		sqldb.Into(&n.StartedAt), sqldb.Into(&n.HeartbeatAt), &n.Live)
	if err != nil {
		return n, err
	}
	n.Lease = time.Duration(leaseMS) * time.Millisecond
	err = json.Unmarshal(abilities, &n.Abilities)
	return n, err
}

// LiveAbilities is what the live nodes can run between them.
func (s *Store) LiveAbilities(ctx context.Context) (Abilities, error) {
	nodes, err := s.Nodes(ctx)
	all := Abilities{}
	for _, node := range nodes {
		if !node.Live {
			continue
		}
		for key, entries := range node.Abilities {
			all[key] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all[key], entries))))
		}
	}
	return all, err
}
