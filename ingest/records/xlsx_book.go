package records

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

// workbook says where the parts that one sheet needs are, and how to read its values.
type workbook struct {
	sheet           *zip.File
	styles, strings *zip.File // nil if there is none
	following       string    // a later visible sheet, when the sheet was not chosen by name
	from1904        bool
	// uncalculated says that the writer asks for its formulas to be worked out on opening.
	uncalculated bool
}

type sheetEntry struct {
	name, relation string
	hidden         bool
}

// relation is a link from one part to another. Its kind is the last word of its type,
// which strict and transitional workbooks share.
type relation struct{ kind, target string }

type relations map[string]relation

// zipParts finds parts by name, in any case and with either slash, as Excel does.
type zipParts map[string]*zip.File

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func openWorkbook(ctx context.Context, archive *zip.Reader, sheetName string) (*workbook, error) {
	parts := make(zipParts, len(archive.File))
	for _, file := range archive.File {
		parts[partKey(file.Name)] = file
	}
	main, err := parts.mainPart(ctx)
	if err != nil {
		return nil, err
	}
	book := new(workbook)
	sheets, err := book.readIndex(ctx, parts[main])
	if err != nil {
		return nil, err
	}
	links, err := parts.relationsOf(ctx, main)
	if err != nil {
		return nil, err
	}
	sheets = slices.DeleteFunc(sheets, func(s sheetEntry) bool { return links[s.relation].kind == "chartsheet" })
	chosen, err := book.choose(sheets, sheetName)
	if err != nil {
		return nil, err
	}
	if book.sheet = parts[links[chosen.relation].target]; book.sheet == nil {
		return nil, damagedWorkbook("sheet " + chosen.name + " is missing")
	}
	// Without the styles that a workbook claims to have, its dates would read as numbers.
	styles := links.targetOf("styles")
	if book.styles = parts[styles]; styles != "" && book.styles == nil {
		return nil, damagedWorkbook(styles + " is missing")
	}
	book.strings = parts[links.targetOf("sharedStrings")]
	return book, nil
}

// mainPart names the part that lists the sheets, and refuses other kinds of Office file.
func (p zipParts) mainPart(ctx context.Context) (string, error) {
	links, err := p.relationsOf(ctx, "")
	if err != nil {
		return "", err
	}
	main := links.targetOf("officeDocument")
	if main == "" {
		main = "xl/workbook.xml"
	}
	switch {
	case strings.HasSuffix(main, ".bin"):
		return "", fileError("this is a binary workbook (.xlsb); save it as .xlsx or CSV",
			"这是二进制工作簿（.xlsb），请另存为 .xlsx 或 CSV")
	case strings.HasPrefix(main, "word/"), strings.HasPrefix(main, "ppt/"):
		return "", fileError("this is a Word or PowerPoint file; copy its table into a workbook and save that as .xlsx",
			"这是 Word 或 PowerPoint 文件，请把表格复制到工作簿中并保存为 .xlsx")
	case p[main] == nil:
		return "", damagedWorkbook(main + " is missing")
	}
	return main, nil
}

func (p zipParts) relationsOf(ctx context.Context, name string) (relations, error) {
	folder, base := path.Split(name)
	links := relations{}
	err := readSmallPart(ctx, p[folder+"_rels/"+base+".rels"], func(x *xmlScanner) {
		target := strings.ReplaceAll(x.attribute("Target"), `\`, "/")
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		links[x.attribute("Id")] = relation{kind: path.Base(x.attribute("Type")), target: partKey(target)}
		x.limitEntries(len(links))
		x.skip()
	})
	return links, err
}

func (r relations) targetOf(kind string) string {
	for _, link := range r {
		if link.kind == kind {
			return link.target
		}
	}
	return ""
}

func (b *workbook) readIndex(ctx context.Context, file *zip.File) (sheets []sheetEntry, err error) {
	err = readSmallPart(ctx, file, func(x *xmlScanner) {
		switch string(x.name) {
		case "workbookPr":
			b.from1904 = b.from1904 || x.flag("date1904")
		case "calcPr":
			b.uncalculated = x.flag("fullCalcOnLoad")
		case "sheets":
			for x.find("sheet") {
				hidden := strings.HasSuffix(strings.ToLower(x.attribute("state")), "hidden")
				sheets = append(sheets, sheetEntry{name: x.attribute("name"), relation: x.attribute("id"), hidden: hidden})
				x.limitEntries(len(sheets))
				x.skip()
			}
			return
		}
		x.skip()
	})
	return sheets, err
}

func (b *workbook) choose(sheets []sheetEntry, name string) (sheetEntry, error) {
	const mostListed = 20
	var names []string
	var visible []sheetEntry
	for _, sheet := range sheets {
		if name != "" && strings.EqualFold(strings.TrimSpace(sheet.name), strings.TrimSpace(name)) {
			return sheet, nil
		}
		if len(names) < mostListed {
			names = append(names, sheet.name)
		}
		if !sheet.hidden {
			visible = append(visible, sheet)
		}
	}
	switch {
	case name != "":
		return sheetEntry{}, fileError("the workbook has no sheet %q, only %q; rename the sheet or change the sheet setting",
			"工作簿中没有工作表 %q，只有 %q；请重命名工作表或修改 sheet 设置", name, names)
	case len(visible) == 0:
		return sheetEntry{}, fileError("the workbook has no visible sheet; unhide the one with the data",
			"工作簿中没有可见的工作表，请取消隐藏数据所在的工作表")
	case len(visible) > 1:
		b.following = visible[1].name
	}
	return visible[0], nil
}

func damagedWorkbook(detail string) error {
	return fileError("the workbook is damaged (%s); get a fresh copy, or open it in Excel and save it again",
		"工作簿已损坏（%s），请重新获取文件，或用 Excel 打开后重新保存", detail)
}
