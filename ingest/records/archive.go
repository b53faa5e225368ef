package records

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
)

const (
	// headSize is how much of a file is read to tell its kind and delimiter.
	headSize = 64 << 10
	// maxNesting allows for a workbook in a zip archive that is gzipped.
	maxNesting = 2
)

// identify unwraps archives until it reaches text or a workbook.
func (f *File) identify(ctx context.Context, open opener, depth int) error {
	if depth > maxNesting {
		return limitError("the file is an archive nested more than %d deep; unpack it first",
			"压缩包嵌套超过 %d 层，请先解压", maxNesting)
	}
	input, err := open(ctx)
	if err != nil {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(input, headSize))
	if err = errors.Join(err, input.Close()); err != nil {
		return err
	}
	switch {
	case bytes.HasPrefix(head, []byte("\x1F\x8B")):
		return f.identify(ctx, f.gunzip(open), depth+1)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return f.identifyZip(ctx, open, depth)
	case bytes.HasPrefix(head, []byte(compoundFileMagic)):
		return refuseCompoundFile(head, input.section)
	}
	if err := refuseOtherFormat(head); err != nil {
		return err
	}
	return f.identifyText(ctx, open, head, depth > 0)
}

func (f *File) gunzip(open opener) opener {
	return func(ctx context.Context) (*stream, error) {
		packed, err := open(ctx)
		if err != nil {
			return nil, err
		}
		r, err := gzip.NewReader(packed)
		if err != nil {
			return nil, errors.Join(damagedArchive(ctx, err), packed.Close())
		}
		return &stream{
			Reader:   &unpacker{ctx: ctx, r: r, limit: f.maxUnpacked},
			progress: packed.progress,
			closers:  packed.closers,
		}, nil
	}
}

func (f *File) identifyZip(ctx context.Context, open opener, depth int) error {
	archive, err := f.openZip(ctx, open)
	if err != nil {
		return err
	}
	if holds(archive, "[Content_Types].xml", "xl/workbook.xml") {
		f.workbook = archive
		return f.checkUnpackedSize(archive.File...)
	}
	if holds(archive, "mimetype") && holds(archive, "content.xml") {
		return fileError("this is an OpenDocument file (.ods); save it as .xlsx or CSV",
			"这是 OpenDocument 文件（.ods），请另存为 .xlsx 或 CSV")
	}
	member, err := pickMember(archive, f.format.Member)
	if err != nil {
		return err
	}
	const encrypted = 1
	if member.Flags&encrypted != 0 {
		return fileError("the zip archive is encrypted with a password; send it without one",
			"zip 压缩包有密码保护，请去掉密码后重试")
	}
	if err := f.checkUnpackedSize(member); err != nil {
		return err
	}
	return f.identify(ctx, f.unzip(member), depth+1)
}

func (f *File) openZip(ctx context.Context, open opener) (archive *zip.Reader, err error) {
	input, err := open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	section := input.section
	if section == nil {
		if section, err = f.spool(input); err != nil {
			return nil, err
		}
	}
	// No member is ever written under its own name, so any name is safe.
	if archive, err = zip.NewReader(section, section.Size()); err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damagedArchive(ctx, err)
	}
	return archive, nil
}

func (f *File) unzip(member *zip.File) opener {
	return func(ctx context.Context) (*stream, error) {
		r, err := member.Open()
		if err != nil {
			return nil, damagedArchive(ctx, err)
		}
		s := metered(ctx, &unpacker{ctx: ctx, r: r, limit: f.maxUnpacked}, member.FileInfo().Size())
		s.closers = []io.Closer{r}
		return s, nil
	}
}

// checkUnpackedSize can trust the declared sizes: the zip reader fails a
// member that outgrows its own.
func (f *File) checkUnpackedSize(members ...*zip.File) error {
	left := f.maxUnpacked
	for _, member := range members {
		size := member.FileInfo().Size()
		if size < 0 || size > left {
			return unpacksTooFar(f.maxUnpacked)
		}
		left -= size
	}
	return nil
}

func holds(archive *zip.Reader, names ...string) bool {
	return slices.ContainsFunc(archive.File, func(member *zip.File) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, member.Name) })
	})
}

// pickMember returns the one file that matches pattern, by its path or its
// base name. Folders, and the hidden files that macOS adds, do not count.
func pickMember(archive *zip.Reader, pattern string) (*zip.File, error) {
	var names []string
	var picked []*zip.File
	for _, member := range archive.File {
		name := memberName(member)
		if strings.HasSuffix(name, "/") || strings.HasPrefix(path.Base(name), ".") {
			continue
		}
		names = append(names, name)
		byPath, _ := path.Match(pattern, name) // Format.Validate checked the pattern
		byBase, _ := path.Match(pattern, path.Base(name))
		if pattern == "" || byPath || byBase {
			picked = append(picked, member)
		}
	}
	list := strings.Join(names[:min(len(names), 10)], ", ")
	switch {
	case len(picked) == 1:
		return picked[0], nil
	case len(names) == 0:
		return nil, fileError("the zip archive holds no file", "zip 压缩包中没有文件")
	case pattern == "":
		return nil, fileError("the zip archive holds %d files (%.300s); set member to pick one",
			"zip 压缩包中有 %d 个文件（%.300s）；请只保留一个，或设置 member", len(names), list)
	}
	return nil, fileError("member %q must match one file of the zip archive, and matches %d; it holds %.300s",
		"member %q 应当只匹配压缩包中的一个文件，实际匹配 %d 个；压缩包中有 %.300s", pattern, len(picked), list)
}

// memberName reads a name as Chinese Windows writes it, where it is not UTF-8.
func memberName(member *zip.File) string {
	name := []byte(member.Name)
	if !utf8.Valid(name) {
		name, _ = decodeGB18030(nil, name, true)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(string(name), "?"), `\`, "/")
}
