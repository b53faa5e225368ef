package worker

import (
	"maps"
	"slices"
	"sync"

	"example.com/schedulerd/internal/store"
)

// A pool counts a node's runs. A run takes a worker until it ends, counts towards its
// group until its job returns, and is listed until all of that has been recorded.
type pool struct {
	mu     sync.Mutex
	runs   map[int64]*execution
	held   map[store.Group]int
	counts load
	news   signal // a run has ended, or its job has returned
}

type load struct {
	busy       int // runs that have not ended
	unrecorded int // runs whose ending is not yet in the database
}

func newPool() *pool {
	return &pool{runs: map[int64]*execution{}, held: map[store.Group]int{}, news: make(signal, 1)}
}

func (p *pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (p *pool) add(e *execution) {
	p.update(func() {
		p.runs[e.run.ID] = e
		p.held[e.run.Group()]++
		p.counts.busy++
		p.counts.unrecorded++
	})
}

func (p *pool) ended() { p.update(func() { p.counts.busy-- }) }

func (p *pool) recorded() { p.update(func() { p.counts.unrecorded-- }) }

func (p *pool) returned(e *execution) {
	p.update(func() {
		if p.held[e.run.Group()]--; p.held[e.run.Group()] == 0 {
			delete(p.held, e.run.Group())
		}
	})
}

func (p *pool) remove(e *execution) { p.update(func() { delete(p.runs, e.run.ID) }) }

func (p *pool) load() (l load) {
	p.update(func() { l = p.counts })
	return l
}

func (p *pool) groups() (held map[store.Group]int) {
	p.update(func() { held = maps.Clone(p.held) })
	return held
}

func (p *pool) list() (runs []*execution) {
	p.update(func() { runs = slices.Collect(maps.Values(p.runs)) })
	return runs
}
