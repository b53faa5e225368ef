package ingest

import (
	"slices"
	"strings"
	"sync"

	"example.com/schedulerd/registry"
)

// A board gathers what a run's sources are doing into its progress and its summary.
type board struct {
	run   *registry.Run
	mu    sync.Mutex
	names []string
	lines map[string]*boardLine
}

type boardLine struct {
	SourceSummary
	done    float64 // from 0 to 1
	missing string  // the file that it is waiting for
}

func newBoard(run *registry.Run, groups [][]Source) *board {
	b := &board{run: run, lines: map[string]*boardLine{}}
	for _, source := range slices.Concat(groups...) {
		b.names = append(b.names, source.Name)
		b.lines[source.Name] = &boardLine{}
	}
	return b
}

func (b *board) update(name string, change func(*SourceSummary)) SourceSummary {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.lines[name].SourceSummary)
	return b.lines[name].SourceSummary
}

func (b *board) conclude(name string, outcome Outcome, reason string) SourceSummary {
	return b.update(name, func(s *SourceSummary) { s.Outcome, s.Reason = outcome, reason })
}

// wait notes the file that a source is waiting for, or with "" that it waits no longer.
func (b *board) wait(name, missing string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines[name].missing = missing
	b.report("")
}

// progress notes how far a source is. It never goes back, though its stages overlap.
func (b *board) progress(name string, done float64, doing string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines[name].done = max(b.lines[name].done, min(done, 1))
	b.report(name + ": " + doing)
}

func (b *board) end(name string) SourceSummary {
	b.mu.Lock()
	defer b.mu.Unlock()
	line := b.lines[name]
	line.done, line.missing = 1, ""
	b.report(name + ": " + string(line.Outcome))
	_ = b.run.SetSummary(b.ended()) // a Summary always encodes
	return line.SourceSummary
}

// report gives the run's progress as a percentage.
func (b *board) report(doing string) {
	var done float64
	var missing, message []string
	for _, name := range b.names {
		line := b.lines[name]
		if done += line.done; line.missing != "" {
			missing = append(missing, name+" ("+line.missing+")")
		}
	}
	if missing != nil {
		message = append(message, "waiting for "+strings.Join(missing, ", "))
	}
	if doing != "" {
		message = append(message, doing)
	}
	b.run.Progress(int64(100*done)/int64(len(b.names)), 100, strings.Join(message, "; "))
}

func (b *board) summary() Summary {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.ended()
}

func (b *board) ended() Summary {
	summary := Summary{}
	for name, line := range b.lines {
		if line.Outcome != "" {
			summary[name] = line.SourceSummary
		}
	}
	return summary
}

// A stretch is the part of a source's progress that one load takes up.
type stretch struct{ from, length float64 }

// The stages of a load, within its stretch.
var (
	downloading = stretch{0, 0.2}
	reading     = stretch{0.2, 0.3}
	writing     = stretch{0.5, 0.5}
)

func (s stretch) at(fraction float64) float64 { return s.from + s.length*fraction }

// share is the i-th of n equal parts.
func (s stretch) share(i, n int) stretch {
	return stretch{s.at(ratio(i, n)), s.length / float64(n)}
}

func ratio[N int | int64](done, total N) float64 { return float64(done) / float64(max(total, 1)) }
