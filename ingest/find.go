package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
)

// A source is a binding within a run.
type source struct {
	*binding
	r      *feedRun
	server remote.Server
	byHand bool
	// pattern is the path with its dates filled in, and date is the one that it shows, if any.
	pattern string
	date    time.Time
	// rejectsKept is the last line of each file that has been kept as bad, should the load be repeated.
	rejectsKept map[string]int
}

func (r *feedRun) newSource(ctx context.Context, settings Source, t *table.Table) (s *source, err error) {
	dated := template(settings.Path)
	s = &source{r: r, byHand: r.byHand(settings.Name), pattern: dated.Expand(r.at), date: dated.Date(r.at), rejectsKept: map[string]int{}}
	if s.byHand {
		s.pattern = r.req.File
	}
	r.board.update(settings.Name, func(summary *SourceSummary) { summary.File = s.pattern })
	if s.binding, err = r.bind(ctx, settings, t, r.at); err != nil {
		return nil, err
	}
	s.server, err = r.server(settings)
	return s, err
}

func (s *source) deadline() time.Time { return s.r.started.Add(*s.Wait) }

func (s *source) pollInterval() time.Duration {
	return min(max(*s.Wait/100, 100*time.Millisecond), 15*time.Second)
}

func (s *source) hasWildcard() bool { return !s.byHand && remote.HasWildcard(s.pattern) }

// A lateError says why a source's files cannot be read yet.
type lateError struct {
	reason string
	absent bool // there is no file at all
}

func (e *lateError) Error() string { return e.reason }

// await looks until the source has files, or until its deadline. The oldest is first.
// An optional source with no file gets none, and no error.
func (s *source) await(ctx context.Context) ([]remote.File, error) {
	if s.byHand {
		if err := s.checkDay(); err != nil {
			return nil, err
		}
		file, err := s.server.Stat(ctx, filepath.Base(s.r.req.File))
		return []remote.File{file}, err
	}
	defer s.r.board.wait(s.Name, "")
	for looks := 0; ; looks++ {
		files, err := s.look(ctx)
		late, isLate := errors.AsType[*lateError](err)
		left := time.Until(s.deadline())
		switch {
		case !isLate && !errors.Is(err, remote.ErrUnreachable):
			return files, err
		case left > 0:
		case isLate && late.absent && *s.Optional:
			s.r.board.conclude(s.Name, Absent, late.reason)
			return nil, nil
		case *s.Wait > 0:
			return nil, fmt.Errorf("%w, after waiting %s", err, *s.Wait)
		default:
			return nil, err
		}
		if looks == 0 {
			s.r.run.Log.InfoContext(ctx, "waiting", "source", s.Name, "until", s.deadline().In(s.r.at.Location()).Format(time.RFC3339), "reason", err)
			s.r.board.wait(s.Name, path.Base(s.pattern))
			s.r.saveStatus(ctx, s.Name, s.r.board.conclude(s.Name, Waiting, err.Error()))
		}
		if err := pause(ctx, min(left, s.pollInterval())); err != nil {
			return nil, err
		}
	}
}

var anyDigit = regexp.MustCompile(`\d`)

// checkDay keeps another day's file, given by hand, from being stored under this day's date.
func (s *source) checkDay() error {
	due, name := path.Base(template(s.Path).Expand(s.r.at)), filepath.Base(s.r.req.File)
	isDue, _ := path.Match(due, name)
	isAlike, _ := path.Match(anyDigit.ReplaceAllString(due, "0"), anyDigit.ReplaceAllString(name, "0"))
	values := slices.AppendSeq(slices.Collect(maps.Values(s.Scope)), maps.Values(s.Set))
	if isDue || !isAlike || s.date.IsZero() || s.r.req.Force || !slices.ContainsFunc(values, func(value string) bool { return template(value).HasDate() }) {
		return nil
	}
	return fmt.Errorf("%s is named for another day than this run's %s, and its rows would get this run's date; nothing was loaded, so give the --date that it was due on, or --force", name, due)
}

// look lists the files that the source would load now.
func (s *source) look(ctx context.Context) ([]remote.File, error) {
	files, err := remote.Glob(ctx, s.server, s.pattern)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &lateError{absent: true, reason: fmt.Sprintf("server %s has no file %s (%v)", s.Server, s.pattern, err)}
	}
	if err != nil {
		return nil, fmt.Errorf("server %s: %w", s.Server, err)
	}
	if files = s.withoutMarkers(files); len(files) == 0 {
		return nil, &lateError{absent: true, reason: fmt.Sprintf("server %s has no file %s", s.Server, s.pattern)}
	}
	if sortFiles(files); s.Pick == PickNewest {
		if files, err = pickNewest(files); err != nil {
			return nil, err
		}
	}
	newest := slices.MaxFunc(files, byTime)
	if age := s.r.at.Sub(newest.ModTime); *s.MaxAge > 0 && age > *s.MaxAge {
		return nil, &lateError{reason: fmt.Sprintf("the newest file, %s, is %s old, and max_age is %s", newest.Name(), age.Round(time.Second), *s.MaxAge)}
	}
	if s.Mode == table.Snapshot {
		return files, s.checkMarkers(ctx, files)
	}
	return files, nil
}

// marker is the path of the file whose presence says that a file is complete.
func (s *source) marker(file remote.File) string {
	name := file.Name()
	marker := strings.NewReplacer("{file}", name, "{stem}", strings.TrimSuffix(name, path.Ext(name))).Replace(template(s.DoneFile).Expand(s.r.at))
	if path.IsAbs(marker) {
		return marker
	}
	return path.Join(path.Dir(file.Path), marker)
}

// withoutMarkers drops the done files that a wildcard has matched.
func (s *source) withoutMarkers(files []remote.File) []remote.File {
	if s.DoneFile == "" {
		return files
	}
	markers := map[string]bool{}
	for _, file := range files {
		markers[s.marker(file)] = true
	}
	return slices.DeleteFunc(files, func(file remote.File) bool { return markers[path.Clean(file.Path)] })
}
