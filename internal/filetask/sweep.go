package filetask

import (
	"context"
	"sync"

	"example.com/schedulerd/internal/store"
)

// Sweep queues the tasks that applications have inserted by SQL, in arrival order.
// One of a type that only other nodes have is left to them; one that no node has fails.
func (s *Service) Sweep(ctx context.Context) error {
	const page = 200
	abilities := sync.OnceValues(func() (store.Abilities, error) { return s.store.LiveAbilities(ctx) })
	for after := int64(0); ; {
		tasks, err := s.store.UnqueuedTasks(ctx, after, page)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			if err := s.adopt(ctx, task, abilities); err != nil {
				return err
			}
			after = task.ID
		}
		if len(tasks) < page {
			return nil
		}
	}
}

func (s *Service) adopt(ctx context.Context, task store.Task, abilities func() (store.Abilities, error)) error {
	kind := Kind(task.Type)
	if t := s.lookUp(kind, task.BusinessType); t != nil {
		defer s.wake()
		task.Lang = string(languageOf(task.Lang, t.lang))
		return s.store.QueueTask(ctx, task, t.newRun(task.TaskID))
	}
	others, err := abilities()
	if err != nil || (kind == KindImport || kind == KindExport) && others.Has(task.Type, task.BusinessType) {
		return err
	}
	return s.store.RefuseTask(ctx, task, unknownType(kind, task.BusinessType, languageOf(task.Lang, english)).Error())
}
