package records

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zip"
)

// sharedStringsMemory holds about a million short strings. The rest go to disk.
const sharedStringsMemory = 32 << 20

// sharedStrings is the table that a sheet's text cells point into. Writers number strings by first
// use, so the often repeated ones are in memory, and those on disk are mostly asked for in order.
type sharedStrings struct {
	count  int
	memory int

	text []byte
	ends []uint32

	spilledText    *pagedFile
	spilledOffsets *pagedFile // where each string starts, and where the last ends
}

func readSharedStrings(ctx context.Context, file *zip.File, memory int) (*sharedStrings, error) {
	table := &sharedStrings{memory: memory}
	if file == nil {
		return table, nil
	}
	// Sized once: growing would hold the old and the new copy together.
	table.text = make([]byte, 0, max(0, min(file.FileInfo().Size(), int64(memory))))
	var stored, text []byte
	err := walkPart(ctx, file, func(x *xmlScanner) {
		if string(x.name) != "si" {
			x.skip()
			return
		}
		stored = x.appendRichText(stored[:0])
		text = appendUnescaped(text[:0], stored)
		if err := table.add(text); err != nil {
			x.fail(fmt.Errorf("keep the workbook's texts in a temporary file: %w", err))
		}
	})
	if err != nil {
		return nil, errors.Join(err, table.close())
	}
	return table, nil
}

func (t *sharedStrings) add(text []byte) error {
	t.count++
	if t.spilledText == nil {
		const endSize = 8 // with what growing the slice leaves behind
		if len(t.text)+len(text)+endSize*t.count <= t.memory {
			t.text = append(t.text, text...)
			t.ends = append(t.ends, uint32(len(t.text)))
			return nil
		}
		if err := t.startSpilling(); err != nil {
			return err
		}
	}
	if err := t.spilledText.write(text); err != nil {
		return err
	}
	return t.markOffset()
}

func (t *sharedStrings) startSpilling() (err error) {
	if t.spilledText, err = newPagedFile(); err != nil {
		return err
	}
	if t.spilledOffsets, err = newPagedFile(); err != nil {
		return err
	}
	return t.markOffset()
}

func (t *sharedStrings) markOffset() error {
	offset := t.spilledOffsets.out.AvailableBuffer()
	return t.spilledOffsets.write(binary.LittleEndian.AppendUint64(offset, t.spilledText.size))
}

// appendTo appends the string with that index, which must be below count.
func (t *sharedStrings) appendTo(dst []byte, index int) ([]byte, error) {
	if index < len(t.ends) {
		var start uint32
		if index > 0 {
			start = t.ends[index-1]
		}
		return append(dst, t.text[start:t.ends[index]]...), nil
	}
	var pair [16]byte
	at := 8 * uint64(index-len(t.ends))
	offsets, err := t.spilledOffsets.appendRange(pair[:0], at, at+16)
	if err != nil {
		return dst, err
	}
	return t.spilledText.appendRange(dst, binary.LittleEndian.Uint64(offsets), binary.LittleEndian.Uint64(offsets[8:]))
}

func (t *sharedStrings) close() error {
	return errors.Join(t.spilledText.close(), t.spilledOffsets.close())
}
