package sheet

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	xmlHeader         = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainNamespace     = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageNamespace  = "http://schemas.openxmlformats.org/package/2006"

	typesFrame = xmlHeader + `<Types xmlns="` + packageNamespace + `/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>%s</Types>`
	typeEntry = `<Override PartName="/xl/%s" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml"/>`

	relationsFrame = xmlHeader + `<Relationships xmlns="` + packageNamespace + `/relationships">%s</Relationships>`
	relationEntry  = `<Relationship Id="rId%d" Type="` + relationNamespace + `/%s" Target="%s"/>`

	workbookFrame = xmlHeader + `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + relationNamespace + `">` +
		`<bookViews><workbookView/></bookViews><sheets>%s</sheets></workbook>`
)

// part is one file inside a workbook.
type part struct {
	name    string
	content []byte
}

// fixedParts gives every part but the sheets, in the order that file-type detectors expect.
func fixedParts(name string, sheetCount int) []part {
	types := fmt.Appendf(nil, typeEntry+typeEntry, "workbook.xml", "sheet.main", "styles.xml", "styles")
	relations := fmt.Appendf(nil, relationEntry, sheetCount+1, "styles", "styles.xml")
	var sheets []byte
	for n := 1; n <= sheetCount; n++ {
		types = fmt.Appendf(types, typeEntry, sheetPath(n), "worksheet")
		relations = fmt.Appendf(relations, relationEntry, n, "worksheet", sheetPath(n))
		sheets = fmt.Appendf(sheets, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, escaped(sheetName(name, n)), n)
	}
	root := fmt.Sprintf(relationEntry, 1, "officeDocument", "xl/workbook.xml")
	return []part{
		{"[Content_Types].xml", fmt.Appendf(nil, typesFrame, types)},
		{"_rels/.rels", fmt.Appendf(nil, relationsFrame, root)},
		{"xl/workbook.xml", fmt.Appendf(nil, workbookFrame, sheets)},
		{"xl/_rels/workbook.xml.rels", fmt.Appendf(nil, relationsFrame, relations)},
		{"xl/styles.xml", stylesPart()},
	}
}

func sheetPath(n int) string { return fmt.Sprintf("worksheets/sheet%d.xml", n) }

// sheetName makes a name that Excel accepts for the nth sheet, leaving room for the number.
func sheetName(name string, n int) string {
	const longest = 31 - len(" (999)")
	name = strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`:\/?*[]'`, r) {
			return '_'
		}
		return r
	}, cmp.Or(name, "Sheet1"))
	for textLength([]byte(name)) > longest {
		_, size := utf8.DecodeLastRuneInString(name)
		name = name[:len(name)-size]
	}
	if n > 1 || strings.EqualFold(name, "History") { // Excel keeps that name for itself
		return fmt.Sprintf("%s (%d)", name, n)
	}
	return name
}
