package sheet

import "strconv"

// appendCell finishes a cell whose tag is open, as its kind if Excel can hold the value and else as text.
func appendCell(dst []byte, cell *Cell, textColumn bool) []byte {
	value := cell.Value
	switch cell.Kind {
	case Number, Float:
		if n, ok := parseNumber(value); ok && (cell.Kind == Float || n.exact()) {
			format := n.format(cell.Kind)
			if cell.Bad && textColumn {
				format = formatText // for the correction that is typed over it
			}
			return appendValue(dst, format.style(cell.Bad), "", value)
		}
	case Date:
		if serial, format, ok := parseDate(value); ok {
			var digits [32]byte
			return appendValue(dst, format.style(cell.Bad), "", strconv.AppendFloat(digits[:0], serial, 'f', -1, 64))
		}
	case Bool:
		switch string(value) {
		case "TRUE", "true", "1":
			return appendValue(dst, formatGeneral.style(cell.Bad), ` t="b"`, []byte("1"))
		case "FALSE", "false", "0":
			return appendValue(dst, formatGeneral.style(cell.Bad), ` t="b"`, []byte("0"))
		}
	case Error:
		return appendError(dst, cell, textColumn)
	case Quoted:
		return appendText(dst, formatQuoted.style(cell.Bad), value)
	case Text:
	}
	if textColumn || changesWhenEdited(value) {
		return appendText(dst, formatText.style(cell.Bad), value)
	}
	return appendText(dst, formatGeneral.style(cell.Bad), value)
}

// changesWhenEdited reports whether Excel might make a number or a formula of the text once a user opens the cell.
func changesWhenEdited(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	first := text[0]
	return first-'0' <= 9 || first == '=' || first == '+' || first == '-' || first == '@'
}

// appendError keeps a text column's format on the cell, so that the correction typed over it keeps its digits.
func appendError(dst []byte, cell *Cell, textColumn bool) []byte {
	if _, ok := parseNumber(cell.Value); ok {
		return appendValue(dst, formatText.style(cell.Bad), "", cell.Value)
	}
	look := formatGeneral.style(cell.Bad)
	if textColumn {
		look = formatText.style(cell.Bad)
	}
	switch string(cell.Value) {
	case "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!":
		return appendValue(dst, look, ` t="e"`, cell.Value)
	}
	return appendValue(dst, look, ` t="e"`, []byte("#VALUE!"))
}

func appendValue(dst []byte, look style, typeAttribute string, value []byte) []byte {
	dst = append(appendStyle(dst, look), typeAttribute...)
	dst = append(append(dst, "><v>"...), value...)
	return append(dst, "</v></c>"...)
}

// appendText writes the text in place: a table of shared strings would grow with the file.
func appendText(dst []byte, look style, text []byte) []byte {
	dst = appendStyle(dst, look)
	if len(text) == 0 {
		return append(dst, "/>"...)
	}
	if text[0] <= ' ' || text[len(text)-1] <= ' ' {
		dst = append(dst, ` t="inlineStr"><is><t xml:space="preserve">`...)
	} else {
		dst = append(dst, ` t="inlineStr"><is><t>`...)
	}
	return append(appendEscaped(dst, readable(text)), "</t></is></c>"...)
}

func appendStyle(dst []byte, look style) []byte {
	if look == 0 {
		return dst
	}
	return append(strconv.AppendInt(append(dst, ` s="`...), int64(look), 10), '"')
}
