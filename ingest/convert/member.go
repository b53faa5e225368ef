package convert

import (
	"bytes"
	"slices"

	"example.com/schedulerd/ingest/records"
)

// member returns the index of text among the members, by its exact spelling or
// else in any case, or -1. A number is never taken for an index, as MySQL would.
func (c *converter) member(text []byte) int {
	if i := slices.IndexFunc(c.Members, func(m string) bool { return m == string(text) }); i >= 0 {
		return i
	}
	found := -1
	for i, m := range c.Members {
		if bytes.EqualFold(text, []byte(m)) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

func parseEnum(c *converter, text []byte, cell *records.Cell) ([]byte, Reason) {
	if cell.Width > 0 {
		c.out = cell.AppendShown(c.out[:0])
		text = c.out
	}
	i := c.member(text)
	if i < 0 {
		return nil, NotOneOf
	}
	return c.keep(append(c.emptyOut(), c.Members[i]...))
}

func parseSet(c *converter, text []byte, _ *records.Cell) ([]byte, Reason) {
	var chosen uint64 // a set has at most 64 members
	for len(text) > 0 {
		var part []byte
		part, text, _ = bytes.Cut(text, []byte(","))
		i := c.member(records.Trim(part))
		if i < 0 {
			return nil, NotOneOf
		}
		chosen |= 1 << i
	}
	out := c.emptyOut()
	for i, m := range c.Members {
		if chosen&(1<<i) == 0 {
			continue
		}
		if len(out) > 0 {
			out = append(out, ',')
		}
		out = append(out, m...)
	}
	return c.keep(out)
}

// emptyOut is never nil, which would be NULL.
func (c *converter) emptyOut() []byte {
	if c.out == nil {
		return []byte{}
	}
	return c.out[:0]
}
