package ingest

import (
	"fmt"
	"strings"

	"example.com/schedulerd/ingest/table"
)

// A Summary says what a run did with each source, by name. It is job_instance.summary.
type Summary map[string]SourceSummary

// A SourceSummary says what a run did with one source.
type SourceSummary struct {
	Outcome Outcome `json:"outcome"`
	// Reason says why the source failed or was passed over, or notes what a load left undone.
	Reason string `json:"reason,omitempty"`
	// File is the last file that was read or looked for, and Files how many were loaded.
	File     string `json:"file"`
	Files    int    `json:"files"`
	Encoding string `json:"encoding"`
	Counts
	// Examples are some of the changes that a dry run found. They are users' data, and are not recorded.
	Examples []Example `json:"-"`
}

// Counts are numbers of rows.
type Counts struct {
	Read      int64 `json:"read"`
	Inserted  int64 `json:"inserted"`
	Updated   int64 `json:"updated"`
	Deleted   int64 `json:"deleted"`
	Unchanged int64 `json:"unchanged"`
	Rejected  int64 `json:"rejected"`
	// Rounded counts values, not rows.
	Rounded int64 `json:"rounded,omitempty"`
}

// An Example is one change that a load would make.
type Example struct {
	Action string        `json:"action"` // insert, update or delete
	File   string        `json:"file,omitempty"`
	Line   int           `json:"line,omitempty"`
	Fields []table.Field `json:"fields"`
}

// Outcome is how a source's part of a run ended.
type Outcome string

// The outcomes.
const (
	Loaded     Outcome = "loaded"
	Unchanged  Outcome = "unchanged"  // its files had been loaded before
	Superseded Outcome = "superseded" // the table holds a newer snapshot
	Absent     Outcome = "absent"     // it is optional, and has no file
	Waiting    Outcome = "waiting"    // its file is late; the run goes on
	Failed     Outcome = "failed"
	Checked    Outcome = "checked" // a dry run would have loaded it
)

func (c *Counts) add(other Counts) {
	c.Read += other.Read
	c.Inserted += other.Inserted
	c.Updated += other.Updated
	c.Deleted += other.Deleted
	c.Unchanged += other.Unchanged
	c.Rejected += other.Rejected
	c.Rounded += other.Rounded
}

// countColumns are the columns that hold Counts, in the order of values and targets.
const countColumns = "rows_read, rows_inserted, rows_updated, rows_deleted, rows_unchanged, rows_rejected"

func (c Counts) values() []any {
	return []any{c.Read, c.Inserted, c.Updated, c.Deleted, c.Unchanged, c.Rejected}
}

func (c *Counts) targets() []any {
	return []any{&c.Read, &c.Inserted, &c.Updated, &c.Deleted, &c.Unchanged, &c.Rejected}
}

// message is a line for job_instance.message.
func (s Summary) message() string {
	var total Counts
	sources := map[Outcome]int{}
	for _, source := range s {
		total.add(source.Counts)
		sources[source.Outcome]++
	}
	var parts []string
	for _, outcome := range []Outcome{Loaded, Checked, Unchanged, Superseded, Absent} {
		if n := sources[outcome]; n > 0 {
			parts = append(parts, plural(int64(n), "source")+" "+string(outcome))
		}
	}
	message := strings.Join(parts, ", ")
	if sources[Loaded]+sources[Checked] > 0 {
		message += fmt.Sprintf(": %d read, %d inserted, %d updated, %d deleted, %d rejected", total.Read, total.Inserted, total.Updated, total.Deleted, total.Rejected)
	}
	if sources[Checked] > 0 {
		message += "; a dry run, so nothing was written"
	}
	return message
}

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
