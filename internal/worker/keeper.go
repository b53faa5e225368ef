package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// A term is an unbroken stretch in which a node is sure of its lease. The contexts of
// its runs end with it.
type term struct {
	node     string
	ctx      context.Context
	cancel   context.CancelCauseFunc
	deadline atomic.Pointer[time.Time] // nil if the lease does not expire
	timer    *time.Timer
	// judgeFrom is when the node may call others lost. After an outage that it shared,
	// they get the length of a lease to come back and record their results.
	judgeFrom time.Time
}

func (t *term) end() { t.cancel(registry.ErrLost) }

// holds does not rely on the timer, which a process that was frozen has yet to hear from.
func (t *term) holds() bool {
	if deadline := t.deadline.Load(); deadline != nil && time.Now().After(*deadline) {
		t.end()
	}
	return t.ctx.Err() == nil
}

// A keeper renews a node's lease. Only its term may be used concurrently.
type keeper struct {
	worker *Worker
	kind   string
	length time.Duration
	term   atomic.Pointer[term]

	lease     *store.Lease // nil between an eviction and joining again
	node      store.Node
	renewed   time.Time
	announced *config
}

func newKeeper(w *Worker, kind string) *keeper {
	return &keeper{worker: w, kind: kind, length: w.options.Settings.lease()}
}

// tick is how soon a renewal that failed is tried again.
func (k *keeper) tick() time.Duration { return min(k.length/8, time.Second) }

// join registers the node under a new id, so that what it held under any other is lost.
func (k *keeper) join(ctx context.Context) error {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	k.node = store.Node{
		ID:    fmt.Sprintf("%.100s-%d-%s", host, os.Getpid(), strings.ToLower(rand.Text()[:6])),
		Owner: k.worker.options.Owner, Host: host, PID: os.Getpid(), Kind: k.kind, Version: k.worker.options.Version, Lease: k.length,
	}
	sent, config := time.Now(), k.describe()
	if k.lease, err = k.worker.store.Join(ctx, k.node); err != nil {
		return err
	}
	k.extend(sent, config)
	return nil
}

func (k *keeper) describe() *config {
	config := k.worker.config.Load()
	k.node.Workers, k.node.Abilities = config.settings.workers(), config.abilities
	return config
}

func (k *keeper) renew(ctx context.Context) error {
	if k.lease == nil {
		return k.join(ctx)
	}
	if time.Since(k.renewed) < k.length/6 && k.announced == k.worker.config.Load() {
		return nil
	}
	attempt, cancel := context.WithTimeout(ctx, k.length/3) // leaves time to try a new connection
	defer cancel()
	sent, config := time.Now(), k.describe()
	switch err := k.lease.Renew(attempt, k.node); {
	case errors.Is(err, store.ErrEvicted):
		k.worker.log.Warn("this node was declared lost; it cancels its runs and joins again", "node", k.node.ID)
		k.leave(ctx)
		return k.join(ctx)
	case err != nil:
		return err
	}
	k.extend(sent, config)
	return nil
}

// extend counts from when the renewal was sent, and stops short of the lease's end, so
// that the node's runs are cancelled before another node can take them over.
func (k *keeper) extend(sent time.Time, config *config) {
	k.renewed, k.announced = sent, config
	t := k.term.Load()
	fresh := t == nil || !t.holds()
	if fresh {
		next := &term{node: k.node.ID}
		next.ctx, next.cancel = context.WithCancelCause(context.Background())
		if t != nil {
			next.judgeFrom = time.Now().Add(k.length)
		}
		t = next
	}
	if k.lease.Expires() {
		deadline := sent.Add(k.length * 5 / 6)
		t.deadline.Store(&deadline)
		t.stopTimer()
		t.timer = time.AfterFunc(time.Until(deadline), func() {
			k.worker.log.Warn("the lease could not be renewed, so this node cancels its runs", "node", t.node)
			t.end()
		})
	}
	if fresh {
		k.term.Store(t)
		k.worker.Wake()
	}
}

func (t *term) stopTimer() {
	if t.timer != nil {
		t.timer.Stop()
	}
}

func (k *keeper) leave(ctx context.Context) {
	if k.lease == nil {
		return
	}
	t := k.term.Load()
	t.stopTimer()
	t.end()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	lease := k.lease
	k.lease = nil
	if err := lease.Leave(ctx); err != nil {
		k.worker.log.Warn("the node's row stays until another node removes it", "node", k.node.ID, "error", err)
	}
}
