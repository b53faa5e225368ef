package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// statsAtOnce bounds the questions about one listing's names.
const statsAtOnce = 32

// client is the Server of every protocol: what differs is behind session.
type client struct {
	pool  *pool
	label string
	base  string // where relative paths start
}

func newClient(at endpoint, p *pool) *client {
	c := &client{pool: p, label: at.label()}
	if at.scheme != "file" {
		c.base = at.folder
	}
	return c
}

func (c *client) Stat(ctx context.Context, name string) (File, error) {
	f, err := c.stat(ctx, name)
	if err == nil && f.IsDir {
		return File{}, c.describeError(name, errors.New("is a folder; add a file name or a wildcard"))
	}
	return f, c.describeError(name, err)
}

func (c *client) stat(ctx context.Context, name string) (f File, err error) {
	err = c.call(ctx, name, noProgress, func(s session, spelt string) (err error) {
		f, err = s.stat(spelt)
		return err
	})
	if err != nil {
		return File{}, err
	}
	f.Path = name
	return f, nil
}

func (c *client) Match(ctx context.Context, dir, pattern string) ([]File, error) {
	if err := ValidatePattern(pattern); err != nil {
		return nil, err
	}
	var listed []entry
	err := c.call(ctx, dir, noProgress, func(s session, spelt string) (err error) {
		listed, err = s.list(spelt)
		return err
	})
	if err != nil {
		return nil, c.describeError("folder "+path.Clean(dir), err)
	}
	var matched []entry
	for _, e := range listed {
		if name, ok := matchName(pattern, e.Path); ok {
			e.Path = path.Join(dir, name)
			matched = append(matched, e)
		}
	}
	slices.SortFunc(matched, func(a, b entry) int { return strings.Compare(a.Path, b.Path) })
	for i := 1; i < len(matched); i++ {
		if matched[i].Path == matched[i-1].Path {
			return nil, c.describeError(matched[i].Path, errors.New("is listed twice, as when it is named in both UTF-8 and GBK; remove one"))
		}
	}
	return c.describeAll(ctx, matched)
}

// describeAll asks about the entries that the listing only named, and leaves out
// those that have gone since or are neither file nor folder.
func (c *client) describeAll(ctx context.Context, entries []entry) ([]File, error) {
	files := make([]File, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(statsAtOnce)
	for i, e := range entries {
		if e.described {
			files[i] = e.File
			continue
		}
		group.Go(func() (err error) {
			files[i], err = c.stat(ctx, e.Path)
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errSpecial) {
				return nil
			}
			return c.describeError(e.Path, err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, func(f File) bool { return f.Path == "" }), nil
}

func (c *client) Check(ctx context.Context) error {
	f, err := c.stat(ctx, ".")
	if err == nil && !f.IsDir {
		err = errors.New("is a file")
	}
	if err != nil && c.base != "" {
		return c.describeError("folder "+c.base, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.label, err)
	}
	return nil
}

func (c *client) Close() error {
	c.pool.close(errClosed)
	return nil
}

// call runs fn with the server's own spelling of name.
func (c *client) call(ctx context.Context, name string, progress func() int64, fn func(s session, spelt string) error) error {
	if strings.ContainsAny(name, "\r\n\x00") {
		return errors.New("a path cannot hold a line break or NUL")
	}
	if !path.IsAbs(name) {
		name = path.Join(c.base, name, ".")
	}
	return c.pool.do(ctx, progress, func(s session) error {
		spelt, err := spell(s, name)
		if err != nil {
			return err
		}
		return fn(s, spelt)
	})
}

func noProgress() int64 { return 0 }

func (c *client) describeError(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", c.label, what, err)
}
