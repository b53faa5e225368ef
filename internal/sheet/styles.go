package sheet

import (
	"fmt"
	"strings"
)

// numberFormat is a way to show a value.
type numberFormat int

const (
	formatGeneral numberFormat = iota
	formatText
	formatQuoted
	formatDate
	formatDateTime
	formatFineDateTime
	formatTime
	formatFineTime
	formatFixed // with no decimals; formatFixed+n has n

	maxDecimals = 30
	formatCount = formatFixed + maxDecimals + 1
)

// style indexes the workbook's fixed table: every format plain, every format marked as bad, then the headers.
type style int

const (
	styleHeader = style(2*formatCount) + iota
	styleRequiredHeader
	styleCount
)

func (f numberFormat) style(bad bool) style {
	if bad {
		return style(f + formatCount)
	}
	return style(f)
}

// id is the format's number in the file, where those below 164 are built in.
func (f numberFormat) id() int {
	switch f {
	case formatGeneral:
		return 0
	case formatText, formatQuoted:
		return 49
	default:
		return 164 + int(f-formatDate)
	}
}

func (f numberFormat) code() string {
	switch f {
	case formatDate:
		return `yyyy\-mm\-dd`
	case formatDateTime:
		return `yyyy\-mm\-dd\ hh:mm:ss`
	case formatFineDateTime:
		return `yyyy\-mm\-dd\ hh:mm:ss.000`
	case formatTime:
		return `[hh]:mm:ss`
	case formatFineTime:
		return `[hh]:mm:ss.000`
	default:
		return strings.TrimSuffix("0."+strings.Repeat("0", int(f-formatFixed)), ".")
	}
}

// looks holds the plain, bad and header fonts, and the fills for bad cells, headers and required headers.
// Excel reserves the first two fills.
const looks = `<fonts count="3">` +
	`<font><sz val="11"/><name val="Calibri"/><family val="2"/></font>` +
	`<font><sz val="11"/><color rgb="FF9C0006"/><name val="Calibri"/><family val="2"/></font>` +
	`<font><b/><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts>` +
	`<fills count="5"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>` +
	`<fill><patternFill patternType="solid"><fgColor rgb="FFFFC7CE"/></patternFill></fill>` +
	`<fill><patternFill patternType="solid"><fgColor rgb="FFDDE5F0"/></patternFill></fill>` +
	`<fill><patternFill patternType="solid"><fgColor rgb="FFFFE699"/></patternFill></fill></fills>` +
	`<borders count="2"><border><left/><right/><top/><bottom/><diagonal/></border>` +
	`<border><left/><right/><top/><bottom style="thin"><color rgb="FF8496B0"/></bottom><diagonal/></border></borders>` +
	`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`

func stylesPart() []byte {
	const entry = `<xf numFmtId="%d" fontId="%d" fillId="%d" borderId="%d" xfId="0" quotePrefix="%t"` +
		` applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1"/>`
	part := fmt.Appendf(nil, xmlHeader+`<styleSheet xmlns="%s"><numFmts count="%d">`, mainNamespace, formatCount-formatDate)
	for f := formatDate; f < formatCount; f++ {
		part = fmt.Appendf(part, `<numFmt numFmtId="%d" formatCode="%s"/>`, f.id(), f.code())
	}
	part = fmt.Appendf(part, `</numFmts>%s<cellXfs count="%d">`, looks, styleCount)
	for f := range formatCount {
		part = fmt.Appendf(part, entry, f.id(), 0, 0, 0, f == formatQuoted)
	}
	for f := range formatCount {
		part = fmt.Appendf(part, entry, f.id(), 1, 2, 0, f == formatQuoted)
	}
	part = fmt.Appendf(part, entry, formatText.id(), 2, 3, 1, false)
	part = fmt.Appendf(part, entry, formatText.id(), 2, 4, 1, false)
	return append(part, `</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`...)
}
