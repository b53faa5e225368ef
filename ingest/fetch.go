package ingest

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// sideBySide is the most files that one source downloads at once. Small files cost round trips, not bytes.
	sideBySide = 32
	// fetchAhead is the most that a source downloads ahead of the file that it is loading.
	fetchAhead = 1 << 30
)

// fetchAll starts to download parts. The function that it returns stops that, and frees them.
func fetchAll(ctx context.Context, parts []*part) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	queue := make(chan *part, len(parts))
	for _, p := range parts {
		queue <- p
	}
	close(queue)
	var fetching sync.WaitGroup
	for range min(len(parts), sideBySide) {
		fetching.Go(func() {
			for p := range queue {
				p.fetch(ctx, time.Time{})
			}
		})
	}
	return func() {
		cancel()
		fetching.Wait()
		for _, p := range parts {
			p.close()
		}
	}
}

func awaitFetches(ctx context.Context, parts []*part) error {
	for _, p := range parts {
		if err := p.awaitFetch(ctx); err != nil {
			return err
		}
	}
	return nil
}

// fetchInOrder calls load with each part in turn, fetched or with its error, while later ones download.
func fetchInOrder(ctx context.Context, parts []*part, seen time.Time, load func(*part) error) error {
	fetchCtx, cancel := context.WithCancel(ctx)
	var fetching sync.WaitGroup
	defer func() {
		cancel()
		fetching.Wait()
		for _, p := range parts {
			p.close()
		}
	}()
	room, weights := semaphore.NewWeighted(fetchAhead), make([]int64, len(parts))
	for i, p := range parts {
		weights[i] = min(max(p.file.Size, fetchAhead/sideBySide), fetchAhead)
	}
	fetching.Go(func() {
		for i, p := range parts {
			if room.Acquire(fetchCtx, weights[i]) != nil {
				return
			}
			fetching.Go(func() { p.fetch(fetchCtx, seen) })
		}
	})
	for i, p := range parts {
		select {
		case <-p.fetched:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := load(p); err != nil {
			return err
		}
		p.close()
		room.Release(weights[i])
	}
	return nil
}
