package remote

import (
	"path"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// matchName reads a listed name as UTF-8 or, as Chinese Windows writes it, GBK.
// Some GBK names are valid UTF-8 by chance (小时), so the pattern settles it.
func matchName(pattern, listed string) (name string, ok bool) {
	if utf8.ValidString(listed) {
		if ok, _ := path.Match(pattern, listed); ok || isASCII(listed) || isASCII(pattern) {
			return listed, ok
		}
	}
	name, err := simplifiedchinese.GB18030.NewDecoder().String(listed)
	if err != nil || toGBK(name) != listed {
		name = listed // in some third encoding: keep the bytes, so that it can be fetched
	}
	ok, _ = path.Match(pattern, name)
	return name, ok
}

// spell returns the bytes by which the server knows name: UTF-8, or GBK from
// some element onward. A name that it does not know stays as it is.
func spell(s session, name string) (string, error) {
	if isASCII(name) || !utf8.ValidString(name) {
		return name, nil
	}
	spellings := []string{name}
	for i := len(name) - 1; i >= 0; i-- {
		if i == 0 || name[i-1] == '/' {
			spellings = append(spellings, name[:i]+toGBK(name[i:]))
		}
	}
	for _, spelt := range slices.Compact(spellings) {
		if _, err := s.stat(spelt); err == nil || s.broken(err) {
			return spelt, err
		}
	}
	return name, nil
}

func toGBK(text string) string {
	encoded, _ := simplifiedchinese.GB18030.NewEncoder().String(text) // GB18030 covers all of Unicode
	return encoded
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
