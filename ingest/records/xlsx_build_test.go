package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
)

// testBook is a workbook's parts, by name.
type testBook map[string]string

const (
	testSheetPart   = "xl/worksheets/sheet1.xml"
	testStringsPart = "xl/sharedStrings.xml"
)

// bookWithRows has one sheet, two shared strings, and styles 1 to 5: a date, a clock, a duration, 000000 and mm:ss.0.
func bookWithRows(rows string) testBook {
	link := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id=%q Type="http://example.com/relationships/%s" Target=%q/>`, id, kind, target)
	}
	return testBook{
		"[Content_Types].xml": `<Types/>`,
		"_rels/.rels":         `<Relationships>` + link("a", "officeDocument", "xl/workbook.xml") + `</Relationships>`,
		"xl/workbook.xml":     `<workbook><sheets><sheet name="Data" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships>` + link("a", "worksheet", "worksheets/sheet1.xml") +
			link("b", "styles", "styles.xml") + link("c", "sharedStrings", "/XL/sharedStrings.xml") +
			link("d", "chartsheet", "chartsheets/sheet1.xml") + link("e", "worksheet", "worksheets/sheet2.xml") + `</Relationships>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000000"/></numFmts>` +
			`<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"><alignment/></xf>` +
			`<mc:AlternateContent><mc:Choice><xf numFmtId="21"/></mc:Choice><mc:Fallback><xf numFmtId="21"/></mc:Fallback></mc:AlternateContent>` +
			`<xf numFmtId="46"/><xf numFmtId="164"/><xf numFmtId="47"/></cellXfs></styleSheet>`,
		testStringsPart:            `<sst><si><t>zero</t></si><si><r><t>東</t></r><r><rPr/><t>京</t></r><rPh><t>とうきょう</t></rPh></si></sst>`,
		testSheetPart:              `<?xml version="1.0"?><worksheet><dimension ref="A1"/><sheetData>` + rows + `</sheetData></worksheet>`,
		"xl/worksheets/sheet2.xml": `<worksheet><sheetData><row><c><v>222</v></c></row></sheetData></worksheet>`,
	}
}

func (b testBook) with(name, content string) testBook {
	b[name] = content
	return b
}

func (b testBook) without(name string) testBook {
	delete(b, name)
	return b
}

func (b testBook) withIndex(content string) testBook {
	return b.with("xl/workbook.xml", "<workbook>"+content+"</workbook>")
}

// pack leaves the parts uncompressed, so that a test can find a byte to spoil.
func (b testBook) pack(t testing.TB) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(b)) {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = io.WriteString(part, b[name])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// eachBookRow visits a workbook's records until the end or the first error.
func eachBookRow(t testing.TB, packed []byte, format Format, visit func(*Record)) (err error) {
	file, err := New(t.Context(), bytes.NewReader(packed), int64(len(packed)), format)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	reader, err := file.Read(t.Context())
	if err != nil {
		return err
	}
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return reader.Close()
		} else if err != nil {
			return errors.Join(err, reader.Close())
		}
		visit(record)
	}
}

// bookText gives a workbook's rows as "1:a|b 2:c".
func bookText(t testing.TB, packed []byte, format Format) (string, error) {
	var rows []string
	err := eachBookRow(t, packed, format, func(r *Record) {
		rows = append(rows, fmt.Sprintf("%d:%s", r.Line, strings.Join(r.Strings(), "|")))
	})
	return strings.Join(rows, " "), err
}
