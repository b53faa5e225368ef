package daemon

import (
	"bytes"
	"io"
	"log/slog"

	"github.com/coreos/go-systemd/v22/journal"

	"example.com/schedulerd/internal/config"
)

// NewLog returns the process's logger, which writes to stderr.
func NewLog(stderr io.Writer, cfg *config.Config) *slog.Logger {
	options := &slog.HandlerOptions{Level: cfg.LogLevel}
	if cfg.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(stderr, options))
	}
	if toJournal, _ := journal.StderrIsJournalStream(); toJournal {
		return journalLog(stderr, options)
	}
	return slog.New(slog.NewTextHandler(stderr, options))
}

// journalLog leaves the time to the journal and gives it the level as a priority,
// so that journalctl colours warnings and -p picks them out.
func journalLog(out io.Writer, options *slog.HandlerOptions) *slog.Logger {
	options.ReplaceAttr = func(groups []string, attr slog.Attr) slog.Attr {
		if len(groups) == 0 && attr.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return attr
	}
	return slog.New(slog.NewTextHandler(priorityWriter{out}, options))
}

type priorityWriter struct{ out io.Writer }

// Write takes one whole line, which starts with its level.
func (w priorityWriter) Write(line []byte) (int, error) {
	level, rest, _ := bytes.Cut(line, []byte(" "))
	priority := "<6>"
	switch string(level) {
	case "level=DEBUG":
		priority = "<7>"
	case "level=WARN":
		priority = "<4>"
	case "level=ERROR":
		priority = "<3>"
	}
	_, err := w.out.Write(append([]byte(priority), rest...))
	return len(line), err
}
