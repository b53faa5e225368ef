package filetask

import (
	"context"
	"errors"
	"time"

	"example.com/schedulerd/internal/filestore"
)

// strayGrace is how long a file may lie with no task: its request may still be under way.
const strayGrace = 24 * time.Hour

// Expire removes the files of tasks that ended more than keep_files ago, and those that
// a crash left with no task. The rows stay. Any number of nodes may run it at once.
func (s *Service) Expire(ctx context.Context) error {
	if err := s.forgetNodes(ctx); err != nil || s.settings.KeepFiles == 0 {
		return err
	}
	cutoff := s.store.Now().Add(-s.settings.KeepFiles)
	keys, err := s.store.TaskFilesInUse(ctx, cutoff)
	if err != nil {
		return err
	}
	// An application may point several tasks at one file.
	inUse := make(map[string]bool, len(keys))
	for _, key := range keys {
		inUse[key] = true
	}
	if err := s.expireTasks(ctx, cutoff, inUse); err != nil {
		return err
	}
	return s.removeOld(ctx, taskFolder, cutoff.Add(-strayGrace), inUse)
}

func (s *Service) expireTasks(ctx context.Context, cutoff time.Time, inUse map[string]bool) error {
	for {
		tasks, err := s.store.TasksEndedBefore(ctx, cutoff, 200)
		if err != nil || len(tasks) == 0 {
			return err
		}
		for _, task := range tasks {
			for _, key := range []string{task.URL, task.ResultURL} {
				if inUse[key] {
					continue
				}
				if err := s.files.Delete(ctx, key); err != nil && !errors.Is(err, filestore.ErrBadKey) {
					return err
				}
			}
			if err := s.store.ExpireTask(ctx, task.ID); err != nil {
				return err
			}
		}
	}
}

func (s *Service) removeOld(ctx context.Context, folder string, before time.Time, inUse map[string]bool) error {
	for entry, err := range s.files.List(ctx, folder) {
		if err == nil && !inUse[entry.Key] && entry.Modified.Before(before) {
			err = s.files.Delete(ctx, entry.Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
