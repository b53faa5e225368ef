package records

import (
	"bytes"
	"encoding/binary"
	"io"
	"regexp"
)

// compoundFileMagic starts both an .xls and an encrypted .xlsx.
const compoundFileMagic = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"

// refuseCompoundFile tells the two apart by the names in the file's directory.
func refuseCompoundFile(head []byte, section *io.SectionReader) error {
	const sectorShiftAt, directoryAt, encryptedName = 0x1E, 0x30, "E\x00n\x00c\x00r\x00y\x00p\x00t\x00"
	directory := make([]byte, 8<<10)
	if section != nil && len(head) >= directoryAt+4 {
		sector := int64(binary.LittleEndian.Uint32(head[directoryAt:]))
		n, _ := section.ReadAt(directory, (sector+1)<<(head[sectorShiftAt]&15)) // the file is refused in any case
		directory = directory[:n]
	}
	if bytes.Contains(directory, []byte(encryptedName)) || bytes.Contains(head, []byte(encryptedName+"i\x00o\x00n\x00I")) {
		return fileError("the workbook is encrypted; remove its password in Excel and save it again",
			"工作簿已加密，请在 Excel 中去掉密码后重新保存")
	}
	return fileError("this is an Excel 97-2003 workbook (.xls) or another old Office file; save it as .xlsx or CSV",
		"这是 Excel 97-2003 工作簿（.xls）或其他旧版 Office 文件，请另存为 .xlsx 或 CSV")
}

var otherFormats = []struct {
	at          int
	magic, name string
}{
	{0, "%PDF-", "PDF"},
	{0, "Rar!\x1A\x07", "RAR"},
	{0, "7z\xBC\xAF\x27\x1C", "7z"},
	{0, "\xFD7zXZ\x00", "xz"},
	{0, "\x28\xB5\x2F\xFD", "zstd"},
	{0, "PAR1\x15", "Parquet"},
	{0, "\x89PNG\r\n", "PNG"},
	{0, "\xFF\xD8\xFF", "JPEG"},
	{4, "1AY&SY", "bzip2"},
	{257, "ustar\x00", "tar"},
	{257, "ustar  \x00", "tar"},
}

func refuseOtherFormat(head []byte) error {
	for _, f := range otherFormats {
		if len(head) > f.at && bytes.HasPrefix(head[f.at:], []byte(f.magic)) {
			return fileError("this is a %s file; send delimited text or .xlsx, as it is or in .gz or .zip",
				"这是 %s 文件；请使用分隔符文本或 .xlsx，可以用 .gz 或 .zip 压缩", f.name)
		}
	}
	return nil
}

// refuseBinary stops a file with no BOM that would only decode to nonsense.
func refuseBinary(head []byte) error {
	// In UTF-16, every line feed has a zero byte beside it.
	if lines := bytes.Count(head, []byte("\n")); lines > 0 {
		if 2*bytes.Count(head, []byte("\n\x00")) > lines || 2*bytes.Count(head, []byte("\x00\n")) > lines {
			return fileError("the file looks like UTF-16 with no byte order mark; set encoding to utf-16le or utf-16be",
				"文件像是没有 BOM 的 UTF-16；请另存为 UTF-8，或将 encoding 设为 utf-16le 或 utf-16be")
		}
	}
	controls := 0
	for _, b := range head {
		// Hive and others separate fields with the bytes 1 to 3 and 0x1C to 0x1F.
		if b < 0x1A && (b == 0 || b > 3 && b < '\t' || b > '\r') {
			controls++
		}
	}
	if controls > 2 && controls*25 > len(head) {
		return fileError("this is not text or an .xlsx workbook; if it is text with many control bytes, or UTF-16, set encoding",
			"这不是文本文件或 .xlsx 工作簿；如果是含大量控制字符的文本或 UTF-16，请设置 encoding")
	}
	return nil
}

var markupStart = regexp.MustCompile(`(?i)\A\s*(<(\?xml|!doctype|!--|html|head|meta|body|table|style|workbook)[\s>]|mime-version:)`)

func refuseMarkup(text []byte) error {
	if markupStart.Match(text[:min(len(text), 1024)]) {
		return fileError("this is an HTML or XML page, whatever its name; open it in Excel and save it as .xlsx or CSV",
			"这个文件实际是 HTML 或 XML 网页；请用 Excel 打开后另存为 .xlsx 或 CSV")
	}
	return nil
}
