package planner

import (
	"context"
	"maps"
	"slices"

	"example.com/schedulerd/internal/store"
)

// A reviewer validates schedules again when something that they depend on has changed.
type reviewer struct {
	*Planner
	reviewed  surroundings // as they were at the last whole review
	links     []store.Link
	announced bool
}

// surroundings are what, beside its own row and its parents, decides a schedule's standing.
type surroundings struct {
	config *config
	days   []store.CalendarDay
	live   store.Abilities
}

func (s surroundings) equal(other surroundings) bool {
	return s.config == other.config && slices.Equal(s.days, other.days) && maps.EqualFunc(s.live, other.live, slices.Equal)
}

func (r *reviewer) look(ctx context.Context) (now surroundings, links []store.Link, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	now.config = r.config.Load()
	if now.days, err = r.store.CalendarDays(ctx); err != nil {
		return now, nil, err
	}
	if now.live, err = r.store.LiveAbilities(ctx); err != nil {
		return now, nil, err
	}
	links, err = r.store.Links(ctx)
	return now, links, err
}

// review repeats until a pass has been able to write all that it found.
func (r *reviewer) review(ctx context.Context) error {
	now, links, err := r.look(ctx)
	if err != nil {
		return err
	}
	if r.doubt.Swap(false) {
		r.reviewed = surroundings{}
	}
	var pages func(context.Context) ([]store.Schedule, error)
	switch {
	case !now.equal(r.reviewed):
		r.stale.Store(true)
		pages = r.everySchedule()
	case !slices.Equal(links, r.links):
		pages = r.children(links)
	default:
		return nil
	}
	found, err := r.pass(ctx, pages)
	if err != nil {
		return err
	}
	if !r.announced {
		r.announced = true
		r.log.Info("schedules started", "started", found.started, "disabled", found.disabled, "refused", len(found.refused),
			"names", found.refused[:min(len(found.refused), 100)])
	}
	if found.unsettled == 0 {
		r.reviewed, r.links = now, links
	}
	return nil
}

func (r *reviewer) everySchedule() func(context.Context) ([]store.Schedule, error) {
	var after int64
	return func(ctx context.Context) ([]store.Schedule, error) {
		rows, err := r.store.SchedulesAfter(ctx, after, batch)
		if len(rows) > 0 {
			after = rows[len(rows)-1].ID
		}
		return rows, err
	}
}

func (r *reviewer) children(links []store.Link) func(context.Context) ([]store.Schedule, error) {
	ids := make([]int64, len(links))
	for i, link := range links {
		ids[i] = link.Child
	}
	ids = slices.Compact(ids)
	return func(ctx context.Context) (rows []store.Schedule, err error) {
		for len(rows) == 0 && len(ids) > 0 && err == nil {
			n := min(batch, len(ids))
			rows, err = r.store.SchedulesByID(ctx, ids[:n])
			ids = ids[n:]
		}
		return rows, err
	}
}

type findings struct {
	started, disabled, unsettled int
	refused                      []string
}

// pass judges each page of schedules until there is an empty one.
func (r *reviewer) pass(ctx context.Context, nextPage func(context.Context) ([]store.Schedule, error)) (found findings, err error) {
	var checker *Checker
	page := func() (more bool, err error) {
		ctx, cancel := context.WithTimeout(ctx, stepTimeout)
		defer cancel()
		if checker == nil {
			if checker, err = r.newChecker(ctx); err != nil {
				return false, err
			}
		}
		rows, err := nextPage(ctx)
		if err != nil || len(rows) == 0 {
			return false, err
		}
		verdicts, err := checker.judge(ctx, rows)
		if err != nil {
			return false, err
		}
		found.count(verdicts)
		// Edited rows are the firing loop's, whose checker is newer than the edit.
		_, left, err := r.settle(ctx, slices.DeleteFunc(verdicts, func(v store.Verdict) bool { return v.Schedule.Edited }))
		found.unsettled += left
		return true, err
	}
	for more := true; more && err == nil; {
		more, err = page()
	}
	return found, err
}

func (f *findings) count(verdicts []store.Verdict) {
	for _, v := range verdicts {
		switch {
		case !v.Schedule.Enabled:
			f.disabled++
		case v.Standing.Error != "":
			f.refused = append(f.refused, v.Schedule.Name)
		default:
			f.started++
		}
	}
}
