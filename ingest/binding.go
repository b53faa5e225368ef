package ingest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/datefmt"
)

// A binding is a source's settings, held against its table for one scheduled time.
type binding struct {
	Source
	table      *table.Table
	plan       *convert.Plan
	scope, set []table.Constant
	// scopeHash stands for the rows that the source owns, and configHash for all that decides their values.
	scopeHash, configHash string
}

func (l *Loader) bind(ctx context.Context, source Source, t *table.Table, at time.Time) (b *binding, err error) {
	b = &binding{Source: source, table: t}
	if b.scope, err = l.constants(t, source.Scope, at); err != nil {
		return nil, fmt.Errorf("scope: %w", err)
	}
	if b.set, err = l.constants(t, source.Set, at); err != nil {
		return nil, fmt.Errorf("set: %w", err)
	}
	stamp, err := l.stamp(t, source.Stamp)
	if err != nil {
		return nil, fmt.Errorf("stamp: %w", err)
	}
	target := convert.Target{Columns: t.Columns, Key: source.rowKey(), Zone: l.settings.Zone, Now: time.Now(), Sparse: source.Mode == table.Upsert}
	for _, constant := range slices.Concat(b.scope, b.set) {
		target.Filled = append(target.Filled, constant.Column)
	}
	if stamp != nil {
		target.Filled = append(target.Filled, stamp.Column)
	}
	if b.plan, err = convert.NewPlan(source.Settings, target); err != nil {
		return nil, err
	}
	b.scopeHash = digest(source.Database, source.Table, b.scope)
	b.configHash = digest(b.scopeHash, source.Server, source.Mode, source.Key, b.set, source.Stamp, source.MaxBadRows, source.Settings, l.settings.Zone.String(), t.Columns)
	return b, b.checkReferrers(ctx)
}

// checkReferrers refuses a snapshot with no key, in which a changed row loses its id, of a table that others point at.
func (b *binding) checkReferrers(ctx context.Context) error {
	if b.Mode != table.Snapshot || len(b.Key) > 0 {
		return nil
	}
	referrers, err := b.table.Referrers(ctx)
	if err == nil && len(referrers) > 0 {
		return fmt.Errorf("a snapshot with no key deletes and inserts each changed row, but %s points at the rows of %s; set key", strings.Join(referrers, " and "), b.Table)
	}
	return err
}

// constants fills in the dates of some values, and converts them for their columns.
func (l *Loader) constants(t *table.Table, values map[string]string, at time.Time) (constants []table.Constant, err error) {
	values = lowerKeys(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		column, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		value, err := convert.Constant(column, template(values[name]).Expand(at), l.settings.Zone)
		if err != nil {
			return nil, err
		}
		constants = append(constants, table.Constant{Column: column.Name, Value: value})
	}
	return constants, nil
}

// stamp is the present time as a value for a column, or nil if no column is named.
func (l *Loader) stamp(t *table.Table, name string) (*table.Constant, error) {
	if name == "" {
		return nil, nil
	}
	column, err := t.Column(name)
	if err != nil {
		return nil, err
	}
	now := time.Now().In(l.settings.Zone)
	text := now.Format(time.DateTime)
	switch column.Type {
	case convert.Date:
		text = now.Format(time.DateOnly)
	case convert.Integer:
		text = strconv.FormatInt(now.Unix(), 10)
	case convert.DateTime, convert.Timestamp: // cut, since rounding could date it in the future
		text = now.Format("2006-01-02T15:04:05" + strings.TrimSuffix("."+strings.Repeat("0", column.Scale), ".") + "Z07:00")
	}
	value, err := convert.Constant(column, text, l.settings.Zone)
	return &table.Constant{Column: column.Name, Value: value}, err
}

// template parses a setting that has been validated.
func template(text string) datefmt.Template {
	parsed, _ := datefmt.ParseTemplate(text)
	return parsed
}

// digest is a hash of values, all of which encode as JSON.
func digest(values ...any) string {
	encoded, _ := json.Marshal(values)
	return fmt.Sprintf("%x", xxh3.Hash128(encoded).Bytes())
}

// Check holds each source against its table: its columns, key, scope and constants.
// It does not log in to servers.
func (l *Loader) Check(ctx context.Context) (problems []error) {
	for _, feed := range l.Feeds() {
		tables := map[tableRef]*table.Table{}
		for _, source := range l.settings.Feeds[feed].sources() {
			var err error
			t, inspected := tables[source.ref()]
			if !inspected {
				t, err = l.inspect(ctx, source.ref())
				tables[source.ref()] = t
			}
			if t != nil {
				_, err = l.bind(ctx, source, t, time.Now().In(l.settings.Zone))
			}
			if err != nil {
				problems = append(problems, fmt.Errorf("feed %s, source %s: %w", feed, source.Name, err))
			}
		}
	}
	return problems
}
