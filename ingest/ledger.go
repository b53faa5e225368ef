package ingest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// state is ingest_file.state.
type state string

const (
	loaded     state = "loaded"
	seenBefore state = "seen"     // a loaded file under a new time, noted so that it is not downloaded again
	refused    state = "refused"  // reported, and not loaded
	inDoubt    state = "in_doubt" // its commit in another database has not been confirmed
)

// An entry is a row of the ledger, ingest_file.
type entry struct {
	id, run                       int64
	state                         state
	load, path, pattern           string
	hash, nameHash, configHash    string
	size, read, scopeRows         int64
	modifiedAt, date, scheduledAt time.Time
}

func entries(ctx context.Context, q sqldb.Querier, where string, args ...any) ([]entry, error) {
	found, err := sqldb.Collect(ctx, q, func(row sqldb.Row) (e entry, err error) {
		err = row.Scan(&e.id, &e.run, &e.state, &e.load, &e.path, &e.pattern, &e.hash, &e.nameHash, &e.configHash, &e.size, &e.read, &e.scopeRows,
			sqldb.Into(&e.modifiedAt), sqldb.Into(&e.date), sqldb.Into(&e.scheduledAt))
		return e, err
	}, `SELECT id, run_id, state, load_id, path, pattern, hash, name_hash, config_hash, size, rows_read, scope_rows, modified_at, file_date, scheduled_at
		FROM ingest_file WHERE `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("read ingest_file: %w", err)
	}
	slices.SortFunc(found, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	return found, nil
}

// lastLoad lists the files that the source last loaded into its scope, in name order.
func (s *source) lastLoad(ctx context.Context, q sqldb.Querier) ([]entry, error) {
	return entries(ctx, q, `source = ? AND load_id = (SELECT load_id FROM ingest_file
		WHERE feed = ? AND source = ? AND scope_hash = ? AND state IN (?, ?) ORDER BY id DESC LIMIT 1)`,
		s.Name, s.r.req.Feed, s.Name, s.scopeHash, loaded, inDoubt)
}

func loadSize(ctx context.Context, q sqldb.Querier, load string) (files int, err error) {
	err = q.QueryRowContext(ctx, "SELECT COUNT(*) FROM ingest_file WHERE load_id = ?", load).Scan(&files)
	return files, err
}

// nameHash stands for the file's name within its source. One given by hand is named as it would be on the server.
func (p *part) nameHash() string {
	s, name := p.source, p.file.Path
	if s.byHand {
		name = path.Join(path.Dir(template(s.Path).Expand(s.r.at)), p.file.Name())
	}
	return digest(s.r.req.Feed, s.Name, path.Clean(name))
}

// lastByName gives the latest entry for each of some files that has one.
func (s *source) lastByName(ctx context.Context, parts []*part) (map[string]entry, error) {
	last := map[string]entry{}
	for chunk := range slices.Chunk(parts, 200) {
		var hashes []any
		for _, p := range chunk {
			hashes = append(hashes, p.nameHash())
		}
		found, err := entries(ctx, s.r.main, "name_hash IN ("+sqldb.Marks(len(hashes))+")", hashes...)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			last[e.path] = e
		}
	}
	return last, nil
}

// kin lists the loads of a file's name or of its bytes, the latest first. The bytes count
// under the same settings too, so that renaming a feed or a source doubles nothing. Files
// with no rows are all alike, and their bytes do not count.
func (s *source) kin(ctx context.Context, q sqldb.Querier, p *part) ([]entry, error) {
	named, err := entries(ctx, q, "name_hash = ? AND state IN (?, ?)", p.nameHash(), loaded, inDoubt)
	if err != nil {
		return nil, err
	}
	alike, err := entries(ctx, q, "hash = ? AND state IN (?, ?) AND rows_read > 0 AND (feed = ? AND source = ? OR config_hash = ? AND path = ?)",
		p.hash, loaded, inDoubt, s.r.req.Feed, s.Name, s.configHash, p.path())
	kin := append(named, alike...)
	slices.SortFunc(kin, func(a, b entry) int { return cmp.Compare(b.id, a.id) })
	return kin, err
}

// isFile reports whether the entry is of this very file, as far as a listing can tell.
func (e entry) isFile(p *part) bool {
	return e.path == p.path() && e.size == p.file.Size && e.modifiedAt.Equal(p.file.ModTime.Truncate(time.Millisecond))
}

// isScheduledAs reports whether an entry may come from an earlier attempt at this run.
func (r *feedRun) isScheduledAs(e entry) bool {
	return e.scheduledAt.Equal(r.at.Truncate(time.Millisecond))
}

// stillStands reports whether loading the part would repeat the entry's load.
func (e entry) stillStands(p *part) bool {
	return e.state == loaded && !p.source.byHand && e.isFile(p) && e.configHash == p.source.configHash
}

func (e entry) hasName(p *part) bool { return e.path == p.path() || e.nameHash == p.nameHash() }

// newLoadID starts with the time, so that its index grows at one end.
func newLoadID() string { return strconv.FormatInt(time.Now().UnixMilli(), 36) + rand.Text()[:16] }

// record adds the files of one load to the ledger.
func (r *feedRun) record(ctx context.Context, q sqldb.Querier, load string, state state, parts []*part, scopeRows int64) error {
	for _, p := range parts {
		s, pattern := p.source, p.source.Path
		if s.byHand {
			pattern = ""
		}
		values := append([]any{
			r.run.ID, sqldb.At(r.at), r.req.Feed, s.Name, state, p.path(), p.file.Size, sqldb.At(p.file.ModTime), p.hash, p.encoding,
			load, pattern, sqldb.At(s.date), p.nameHash(), s.scopeHash, s.configHash, scopeRows,
		}, p.counts.values()...)
		_, err := q.ExecContext(ctx, `INSERT INTO ingest_file (run_id, scheduled_at, feed, source, state, path, size, modified_at, hash, encoding,
			load_id, pattern, file_date, name_hash, scope_hash, config_hash, scope_rows, `+countColumns+`, loaded_at)
			VALUES (`+sqldb.Marks(len(values))+", "+sqldb.DialectOf(r.main).Now()+")", values...)
		if err != nil {
			return fmt.Errorf("record the file in ingest_file: %w", err)
		}
	}
	return nil
}

func setState(ctx context.Context, q sqldb.Querier, load string, state state) error {
	_, err := sqldb.Exec(ctx, q, "UPDATE ingest_file SET state = ? WHERE load_id = ?", state, load)
	return err
}
