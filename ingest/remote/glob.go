package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// HasWildcard reports whether pattern can match more than one path.
func HasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// ValidatePattern reports a malformed wildcard.
func ValidatePattern(pattern string) error {
	for element := range strings.SplitSeq(pattern, "/") {
		if _, err := path.Match(element, ""); err != nil && HasWildcard(element) {
			return fmt.Errorf(`%q is not a valid wildcard; write \[ for a plain [`, element)
		}
	}
	return nil
}

// Glob returns the regular files that match pattern, sorted by path. Any element
// may hold the wildcards of [path.Match], which pass over names that start with
// a dot, as uploads in progress often do.
//
// No match is not an error. A missing folder before the first wildcard is
// [fs.ErrNotExist], and every other failure is returned too.
func Glob(ctx context.Context, s Server, pattern string) ([]File, error) {
	if !HasWildcard(pattern) {
		f, err := s.Stat(ctx, pattern)
		if err != nil {
			return nil, unlessMissing(err)
		}
		return []File{f}, nil
	}
	if err := ValidatePattern(pattern); err != nil {
		return nil, err
	}
	start := strings.LastIndex(pattern[:strings.IndexAny(pattern, "*?[")], "/") + 1
	files, err := globFrom(ctx, s, pattern[:start], strings.FieldsFunc(pattern[start:], func(r rune) bool { return r == '/' }))
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

func globFrom(ctx context.Context, s Server, dir string, elements []string) ([]File, error) {
	element, rest := elements[0], elements[1:]
	if !HasWildcard(element) {
		if len(rest) > 0 {
			return globFrom(ctx, s, path.Join(dir, element), rest)
		}
		f, err := s.Stat(ctx, path.Join(dir, element))
		if err != nil {
			return nil, err
		}
		return []File{f}, nil
	}
	matches, err := s.Match(ctx, dir, element)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, f := range matches {
		switch {
		case strings.HasPrefix(f.Name(), ".") && !strings.HasPrefix(element, "."):
		case len(rest) == 0 && !f.IsDir:
			files = append(files, f)
		case len(rest) > 0 && f.IsDir:
			below, err := globFrom(ctx, s, f.Path, rest)
			if err := unlessMissing(err); err != nil {
				return nil, err
			}
			files = append(files, below...)
		}
	}
	return files, nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
