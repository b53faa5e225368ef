package records

import (
	"errors"
	"fmt"
	"strings"
)

// ErrLimit is matched by every refusal of a file that is past a stated limit.
var ErrLimit = errors.New("past a limit")

// FileError says what is wrong with a file as a whole, in both of the
// languages in which an upload can be answered.
type FileError struct {
	English, Chinese string

	limit bool
}

func (e *FileError) Error() string { return e.English }

// Is lets errors.Is find ErrLimit.
func (e *FileError) Is(target error) bool { return e.limit && target == ErrLimit }

// Errorf returns a FileError. Both formats take the same arguments.
func Errorf(english, chinese string, args ...any) error {
	return fileError(english, chinese, args...)
}

// IsChinese reports whether a language tag, such as "zh-CN", asks for Chinese.
func IsChinese(lang string) bool { return strings.HasPrefix(strings.ToLower(lang), "zh") }

// Message words err in the given language where it can, and else in English.
func Message(err error, lang string) string {
	if e, ok := errors.AsType[*FileError](err); ok && IsChinese(lang) {
		return e.Chinese
	}
	return err.Error()
}

func fileError(english, chinese string, args ...any) error {
	return &FileError{English: fmt.Sprintf(english, args...), Chinese: fmt.Sprintf(chinese, args...)}
}

func limitError(english, chinese string, args ...any) error {
	return &FileError{English: fmt.Sprintf(english, args...), Chinese: fmt.Sprintf(chinese, args...), limit: true}
}
