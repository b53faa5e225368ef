package records

import (
	"context"
	"math"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zip"
)

// cellFormat is what a number format says about a value's meaning. A date is stored as a plain
// number, and only its format tells the two apart.
type cellFormat struct {
	shows   shownAs
	width   uint8 // see Cell.Width
	fine    bool  // shows fractions of a second
	percent bool
	quoted  bool // the cell was typed after an apostrophe
}

type shownAs uint8

const (
	asNumber shownAs = iota
	asDate
	asClock
	asDuration
)

// readCellFormats gives the format of each style that a cell can name.
func readCellFormats(ctx context.Context, file *zip.File) ([]cellFormat, error) {
	custom := map[int]cellFormat{}
	var styles []cellStyle
	err := readSmallPart(ctx, file, func(x *xmlScanner) {
		switch string(x.name) {
		case "numFmts":
			for x.find("numFmt") {
				custom[parseIndex([]byte(x.attribute("numFmtId")))] = customFormat(x.attribute("formatCode"))
				x.limitEntries(len(custom))
				x.skip()
			}
		case "cellXfs":
			styles = x.readStyles()
		default:
			x.skip()
		}
	})
	formats := make([]cellFormat, len(styles))
	for i, style := range styles {
		id := style.formatID
		var defined bool
		if formats[i], defined = custom[id]; !defined {
			formats[i] = cellFormat{shows: builtInFormat(id), fine: id == 47, percent: id == 9 || id == 10}
		}
		formats[i].quoted = style.quoted
	}
	return formats, err
}

type cellStyle struct {
	formatID int
	quoted   bool
}

// readStyles consumes the list of styles. Some writers offer a style in two versions, of which the fallback counts.
func (x *xmlScanner) readStyles() (styles []cellStyle) {
	for depth := 1; depth > 0 && x.err == nil; {
		switch {
		case !x.child():
			depth--
		case string(x.name) == "AlternateContent", string(x.name) == "Fallback":
			depth++
		case string(x.name) == "xf":
			prefix := x.attribute("quotePrefix")
			styles = append(styles, cellStyle{formatID: parseIndex([]byte(x.attribute("numFmtId"))), quoted: prefix == "1" || prefix == "true"})
			x.limitEntries(len(styles))
			x.skip()
		default:
			x.skip()
		}
	}
	return styles
}

// builtInFormat knows the East Asian (27-36, 50-58) and Thai (71-81) dates as well.
func builtInFormat(id int) shownAs {
	switch {
	case id == 46, id == 79:
		return asDuration
	case id >= 18 && id <= 21, id == 45, id == 47:
		return asClock
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return asDate
	}
	return asNumber
}

var (
	// formatLiterals matches what a format shows as it is, or uses for spacing.
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	elapsedUnits   = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// formatRemarks matches colours, conditions and locales, and the words whose letters are not date fields.
	formatRemarks = regexp.MustCompile(`\[[^\]]*\]|general|standard|am/pm`)
)

func customFormat(code string) cellFormat {
	const longestCode = 1024 // Excel's own limit is 255 characters
	code = strings.ToLower(code[:min(len(code), longestCode)])
	code, _, _ = strings.Cut(formatLiterals.ReplaceAllString(code, ""), ";")
	fine := strings.Contains(code, "s.0") || strings.Contains(code, "s].0")
	if elapsedUnits.MatchString(code) {
		return cellFormat{shows: asDuration, fine: fine}
	}
	code = formatRemarks.ReplaceAllString(code, "")
	switch {
	case strings.Contains(code, "%"):
		return cellFormat{percent: true}
	case strings.ContainsAny(code, "#?"):
		return cellFormat{}
	case strings.ContainsAny(code, "yd"), strings.Contains(code, "aaa"):
		return cellFormat{shows: asDate, fine: fine}
	case strings.ContainsAny(code, "hs"):
		return cellFormat{shows: asClock, fine: fine}
	case strings.Contains(code, "m"):
		return cellFormat{shows: asDate}
	}
	if zeros := strings.Count(code, "0"); zeros > 1 && zeros <= math.MaxUint8 && strings.Trim(code, "0-() ") == "" {
		return cellFormat{width: uint8(zeros)}
	}
	return cellFormat{}
}
