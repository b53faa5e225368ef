package worker

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/schedulerd/internal/store"
)

// A run keeps the start of its log and, since that is where a failure shows, the end.
const (
	maxLogLines  = 10_000
	maxLogBytes  = 2 << 20
	tailLines    = 100
	maxLineBytes = 8000
)

// A runLog holds a run's lines until they are written. Adding one never waits for the database.
type runLog struct {
	now func() time.Time

	mu      sync.Mutex
	pending []store.Line
	lines   int // kept so far
	bytes   int
	tail    []store.Line
	dropped int
	closed  bool
}

func (l *runLog) add(level slog.Level, message string) {
	line := store.Line{At: l.now(), Level: level.String(), Message: store.Clip(message, maxLineBytes)}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
	case l.lines < maxLogLines && l.bytes < maxLogBytes:
		l.keep(line)
	case len(l.tail) < tailLines:
		l.tail = append(l.tail, line)
	default:
		if l.dropped++; l.dropped == 1 {
			l.warn(l.tail[0].At, fmt.Sprintf("the log is full; only its last %d lines will follow, when the run ends", tailLines))
		}
		l.tail = append(l.tail[1:], line)
	}
}

func (l *runLog) keep(line store.Line) {
	l.lines, l.bytes = l.lines+1, l.bytes+len(line.Message)
	line.Number = l.lines
	l.pending = append(l.pending, line)
}

func (l *runLog) warn(at time.Time, message string) {
	l.keep(store.Line{At: at, Level: slog.LevelWarn.String(), Message: message})
}

// close adds the tail, and drops whatever is logged afterwards.
func (l *runLog) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped > 0 {
		l.warn(l.tail[0].At, fmt.Sprintf("%d lines were left out", l.dropped))
	}
	for _, line := range l.tail {
		l.keep(line)
	}
	l.tail, l.closed = nil, true
}

func (l *runLog) unwritten() []store.Line {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.pending)
}

func (l *runLog) wrote(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending = l.pending[n:]; len(l.pending) == 0 {
		l.pending = nil
	}
}

// A logHandler writes a record as its message, then its attributes as key=value.
type logHandler struct {
	log   *runLog
	attrs string
	group string
}

func (logHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	text := record.Message + h.attrs
	for attr := range record.Attrs {
		text += format(h.group, attr)
	}
	h.log.add(record.Level, text)
	return nil
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs += format(h.group, slog.GroupAttrs("", attrs...))
	return h
}

func (h logHandler) WithGroup(name string) slog.Handler {
	h.group += name + "."
	return h
}

func format(group string, attr slog.Attr) (text string) {
	value := attr.Value.Resolve()
	if value.Kind() == slog.KindGroup {
		if attr.Key != "" {
			group += attr.Key + "."
		}
		for _, member := range value.Group() {
			text += format(group, member)
		}
		return text
	}
	if attr.Equal(slog.Attr{}) {
		return ""
	}
	if text = value.String(); text == "" || strings.ContainsAny(text, " =\"\t\r\n") {
		text = strconv.Quote(text)
	}
	return " " + group + attr.Key + "=" + text
}
