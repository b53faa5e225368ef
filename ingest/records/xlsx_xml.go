package records

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/zip"
	"github.com/orisano/gosax"
)

// Limits on the parts that describe a workbook: its index, its links and its styles.
const (
	maxSmallPartBytes = 128 << 20
	maxPartEntries    = 1 << 18 // Excel itself stops at 65,490 cell formats
)

// xmlScanner walks the elements of one part, ignoring namespaces. Whoever is given an element
// must consume it: by skip, by appendText, or by calling child until it reports false.
// The first error ends every walk, and stays in err.
type xmlScanner struct {
	name       []byte // of the current element; like attributes, valid until the next step
	attributes []byte
	childless  bool // the current element closed itself
	err        error

	file   string
	part   *partReader
	tokens *gosax.Reader
}

func scanPart(ctx context.Context, file *zip.File) *xmlScanner {
	part := readPart(ctx, file)
	return &xmlScanner{file: file.Name, part: part, tokens: gosax.NewReaderSize(part, 32<<10)}
}

func (x *xmlScanner) close() { x.part.close() }

// walkPart gives visit each child of a part's root. A part that is not there has none.
func walkPart(ctx context.Context, file *zip.File, visit func(*xmlScanner)) error {
	if file == nil {
		return nil
	}
	x := scanPart(ctx, file)
	defer x.close()
	if x.root() {
		for x.child() {
			visit(x)
		}
	}
	return x.end()
}

func readSmallPart(ctx context.Context, file *zip.File, visit func(*xmlScanner)) error {
	if file != nil && file.UncompressedSize64 > maxSmallPartBytes {
		return limitError("%s in the workbook unpacks to over %d MiB, which is the limit; copy the values into a new workbook",
			"工作簿中的 %s 解压后超过 %d MiB 上限，请把数值复制到新的工作簿", file.Name, maxSmallPartBytes>>20)
	}
	return walkPart(ctx, file, visit)
}

func (x *xmlScanner) limitEntries(count int) {
	if count > maxPartEntries {
		x.fail(limitError("%s in the workbook has over %d entries, which is the limit; copy the values into a new workbook",
			"工作簿中的 %s 超过 %d 项上限，请把数值复制到新的工作簿", x.file, maxPartEntries))
	}
}

func (x *xmlScanner) fail(err error) {
	if x.err == nil {
		x.err = err
	}
}

func (x *xmlScanner) damaged(what string) {
	if x.err == nil {
		x.err = damagedWorkbook(x.file + " " + what)
	}
}

// root enters the outermost element.
func (x *xmlScanner) root() bool {
	if !x.child() {
		x.damaged("is not XML")
	}
	return x.err == nil
}

// child steps to the next child of the element being walked, or past that element's end.
func (x *xmlScanner) child() bool {
	if x.childless {
		x.childless = false
		return false
	}
	for x.err == nil {
		event, err := x.tokens.Event()
		x.part.tokenStart = x.part.done
		switch event.Type() {
		case gosax.EventStart:
			x.enter(event.Bytes)
			return true
		case gosax.EventEnd:
			return false
		default:
			x.check(event, err)
		}
	}
	return false
}

// find steps to the next child of that name.
func (x *xmlScanner) find(name string) bool {
	for x.child() {
		if string(x.name) == name {
			return true
		}
		x.skip()
	}
	return false
}

func (x *xmlScanner) enter(tag []byte) {
	end := len(tag) - 1
	if x.childless = tag[end-1] == '/'; x.childless {
		end--
	}
	start, i := 1, 1
	for ; i < end && tag[i] > ' '; i++ {
		if tag[i] == ':' {
			start = i + 1
		}
	}
	x.name, x.attributes = tag[start:i], tag[i:end]
}

// check fails on a token that cannot come inside an element.
func (x *xmlScanner) check(event gosax.Event, err error) {
	switch {
	case event.Type() == gosax.EventEOF, errors.Is(err, io.EOF):
		x.damaged("is cut short")
	case event.Type() == gosax.EventDocType:
		x.damaged("declares a document type")
	case err != nil && errors.Is(err, x.part.failure):
		x.fail(err)
	case err != nil:
		x.damaged("is not XML")
	}
}

// skip passes the rest of the element being walked.
func (x *xmlScanner) skip() {
	for depth := 1; depth > 0 && x.err == nil; {
		if x.child() {
			depth++
		} else {
			depth--
		}
	}
}

// appendText consumes an element that holds only text.
func (x *xmlScanner) appendText(dst []byte) []byte {
	if x.childless {
		x.childless = false
		return dst
	}
	for x.err == nil {
		event, err := x.tokens.Event()
		x.part.tokenStart = x.part.done
		switch event.Type() {
		case gosax.EventEnd:
			return dst
		case gosax.EventText:
			dst = append(dst, x.unescape(event.Bytes)...)
		case gosax.EventCData:
			dst = append(dst, bytes.TrimSuffix(bytes.TrimPrefix(event.Bytes, []byte("<![CDATA[")), []byte("]]>"))...)
		case gosax.EventStart:
			x.damaged("has a tag inside a value")
		default:
			x.check(event, err)
		}
		if len(dst) > MaxRecordBytes {
			x.fail(hugeCell())
		}
	}
	return dst
}

func (x *xmlScanner) unescape(text []byte) []byte {
	text, err := gosax.Unescape(text)
	if err != nil {
		x.damaged("has a stray &")
	}
	return text
}

// end checks that no element follows the root, and reports the walk's error.
func (x *xmlScanner) end() error {
	for x.err == nil {
		event, err := x.tokens.Event()
		switch event.Type() {
		case gosax.EventEOF:
			return nil
		case gosax.EventStart, gosax.EventEnd:
			x.damaged("has tags that do not match")
		default:
			x.check(event, err)
		}
	}
	return x.err
}
