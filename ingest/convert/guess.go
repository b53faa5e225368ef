package convert

import (
	"context"
	"errors"
	"io"
	"slices"

	"example.com/schedulerd/ingest/records"
)

// Guessed is a table, and the settings that load a sample into it.
type Guessed struct {
	Settings Settings
	Encoding string
	Columns  []Column
	// Key is a column that identifies the sample's rows, or "".
	Key  string
	Rows int
	// Notes say what the sample leaves open.
	Notes []string
}

// Guess reads the whole of a sample. What format sets is kept.
func Guess(ctx context.Context, path string, format records.Format) (*Guessed, error) {
	g := &Guessed{Settings: Settings{Format: format}}
	var shape sampleShape
	err := withFile(ctx, path, format, func(f *records.File, r *records.Reader) (err error) {
		if g.Encoding = f.Encoding(); !f.IsSheet() {
			g.Settings.Delimiter = f.Delimiters()[0]
		}
		shape, err = surveySample(r, f.IsSheet())
		return err
	})
	if err != nil {
		return nil, err
	}
	if format.Trailer == nil {
		g.Settings.Trailer = shape.trailer
	}
	profiles := newProfiles(shape.width)
	err = withFile(ctx, path, g.Settings.Format, func(_ *records.File, r *records.Reader) error {
		return g.profile(r, shape, profiles)
	})
	if err != nil {
		return nil, err
	}
	g.choose(shape, profiles)
	return g, withFile(ctx, path, g.Settings.Format, func(f *records.File, _ *records.Reader) error { return g.try(ctx, f) })
}

func withFile(ctx context.Context, path string, format records.Format, use func(*records.File, *records.Reader) error) error {
	f, err := records.Open(ctx, path, format)
	if err != nil {
		return err
	}
	r, err := f.Read(ctx)
	if err == nil {
		err = errors.Join(use(f, r), r.Close())
	}
	return errors.Join(err, f.Close())
}

func (g *Guessed) profile(r *records.Reader, shape sampleShape, profiles []profile) error {
	if _, err := r.Peek(sampleRows); err != nil {
		return err
	}
	r.DropHeader(shape.above())
	for {
		rec, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if n := len(rec.Cells); rec.BadQuote > 0 || n < shape.width && !shape.sheet || extent(rec.Cells) > shape.width {
			continue // try reports it
		}
		if shape.width > 1 && shape.header != nil && string(rec.Cells[0].Text) == shape.header[0] && slices.Equal(headerTexts(rec), shape.header) {
			r.Uncount()
			continue
		}
		g.Rows++
		for i := range min(len(rec.Cells), len(profiles)) {
			profiles[i].add(&rec.Cells[i])
		}
	}
}
