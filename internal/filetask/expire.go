package filetask

import (
	"cmp"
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
	return errors.Join(s.expireTasks(ctx, cutoff, inUse), s.removeOld(ctx, taskFolder, cutoff.Add(-strayGrace), inUse))
}

// expireTasks goes on past a file that cannot be removed, such as one in an application's own folder.
func (s *Service) expireTasks(ctx context.Context, cutoff time.Time, inUse map[string]bool) (first error) {
	for stuck := 0; ; {
		tasks, err := s.store.TasksEndedBefore(ctx, cutoff, stuck, 200)
		if err != nil || len(tasks) == 0 {
			return errors.Join(first, err)
		}
		for _, task := range tasks {
			err := cmp.Or(s.removeUnused(ctx, task.URL, inUse), s.removeUnused(ctx, task.ResultURL, inUse))
			if err == nil {
				err = s.store.ExpireTask(ctx, task.ID)
			}
			if transient(err) {
				return err
			} else if err != nil {
				first, stuck = cmp.Or(first, err), stuck+1
			}
		}
	}
}

func (s *Service) removeUnused(ctx context.Context, key string, inUse map[string]bool) error {
	if inUse[key] || filestore.CheckKey(key) != nil {
		return nil
	}
	return s.files.Delete(ctx, key)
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
