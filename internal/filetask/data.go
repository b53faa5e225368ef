package filetask

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"
)

// businessData is a task's business_data, by field.
type businessData map[string]json.RawMessage

func parseBusinessData(text string, lang language) (businessData, error) {
	var data businessData
	if strings.TrimSpace(text) != "" && json.Unmarshal([]byte(text), &data) != nil {
		return nil, sayBadData.refuse(lang)
	}
	return data, nil
}

// text spells a field as it was written, so a number keeps every digit. It is empty for one that is absent or null.
func (d businessData) text(name string, lang language) (string, error) {
	raw := bytes.TrimSpace(d[name])
	switch {
	case len(raw) == 0 || string(raw) == "null":
		return "", nil
	case raw[0] == '{' || raw[0] == '[':
		return "", sayNestedParam.refuse(lang, name)
	case raw[0] != '"':
		return string(raw), nil
	}
	var text string
	err := json.Unmarshal(raw, &text)
	return text, err
}

func (d businessData) require(name string, lang language) (string, error) {
	text, err := d.text(name, lang)
	if err == nil && text == "" {
		err = sayMissingParam.refuse(lang, name)
	}
	return text, err
}

// The :names that come from the task itself. business_data can never stand in for one.
const (
	fieldUserID = "user_id"
	fieldTaskID = "task_id"
	fieldNow    = "now"
)

func isTaskField(name string) bool {
	return name == fieldUserID || name == fieldTaskID || name == fieldNow
}

// taskField gives one of those.
func (a *attempt) taskField(name string) string {
	switch name {
	case fieldUserID:
		return a.task.UserID
	case fieldTaskID:
		return a.task.TaskID
	}
	return a.at.Format(time.DateTime)
}
