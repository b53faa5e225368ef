package notify

// wording is the fixed text of messages in one language.
type wording struct {
	headlines  map[Event]string // take the schedule's name
	states     map[string]string
	validAgain string
	taskDone   string
	taskFailed string
	test       string
	times      string
	run        string
	more       string
}

func wordingFor(lang string) wording {
	if lang == "zh" {
		return wording{
			headlines: map[Event]string{
				Aborted: "%s 运行失败", Interrupted: "%s 运行中断", Invalid: "%s 配置无效，不会运行", Overdue: "%s 逾期未完成",
				Skipped: "%s 已跳过", Recovered: "%s 已恢复", Completed: "%s 已完成",
			},
			states: map[string]string{
				"queued": "仍在排队", "running": "仍在运行", "aborted": "运行失败", "interrupted": "运行中断", "skipped": "已跳过",
			},
			validAgain: "%s 配置已恢复有效",
			taskDone:   "文件任务 %s（%s，用户 %s）已完成",
			taskFailed: "文件任务 %s（%s，用户 %s）失败",
			test:       "测试消息：告警通道可用",
			times:      "（%d 次）",
			run:        "运行 %d，计划时间 %s",
			more:       "……另有 %d 条，请查看控制台或 schedulerd status",
		}
	}
	return wording{
		headlines: map[Event]string{
			Aborted: "%s failed", Interrupted: "%s was interrupted", Invalid: "%s is invalid and will not run", Overdue: "%s is overdue",
			Skipped: "%s was skipped", Recovered: "%s has recovered", Completed: "%s completed",
		},
		states: map[string]string{
			"queued": "still queued", "running": "still running", "aborted": "failed", "interrupted": "interrupted", "skipped": "skipped",
		},
		validAgain: "%s is valid again",
		taskDone:   "File task %s (%s, for %s) completed",
		taskFailed: "File task %s (%s, for %s) failed",
		test:       "Test message: alerts reach this target",
		times:      " (%d times)",
		run:        "Run %d, due %s",
		more:       "...and %d more; see the console or schedulerd status",
	}
}
