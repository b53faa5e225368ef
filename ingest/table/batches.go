package table

import "errors"

var errNotWanted = errors.New("no more batches are wanted")

// inBatches gathers the changes that each visits into batches of at most rows, or about size
// bytes. It gathers on a goroutine of its own, so that the database never waits for the next.
func inBatches(rows, size int, each func(visit func(change) error) error, handle func([]change) error) error {
	// The channel has no buffer: once it takes one list, the other has been handled.
	var lists [2]changeList
	full, stop := make(chan []change), make(chan struct{})
	var gatherErr error
	go func() {
		defer close(full)
		batch, other := &lists[0], &lists[1]
		send := func() error {
			select {
			case full <- batch.changes:
			case <-stop:
				return errNotWanted
			}
			batch, other = other, batch
			batch.reset()
			return nil
		}
		gatherErr = each(func(c change) error {
			if batch.add(c); len(batch.changes) < rows && len(batch.bytes) < size {
				return nil
			}
			return send()
		})
		if gatherErr == nil && len(batch.changes) > 0 {
			gatherErr = send()
		}
	}()
	for batch := range full {
		if err := handle(batch); err != nil {
			close(stop)
			for range full { //nolint:revive // until the goroutine has let go of the spool
			}
			return err
		}
	}
	return gatherErr
}
