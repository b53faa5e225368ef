package records

import "bytes"

// attribute returns the current element's attribute of that name, under any prefix, or "".
func (x *xmlScanner) attribute(name string) string {
	for rest := x.attributes; len(rest) > 0; {
		var key, value []byte
		key, value, rest = cutAttribute(rest)
		if string(key[bytes.IndexByte(key, ':')+1:]) == name {
			return string(x.unescape(bytes.Clone(value)))
		}
	}
	return ""
}

func (x *xmlScanner) flag(name string) bool {
	value := x.attribute(name)
	return value == "1" || value == "true"
}

// cutAttribute takes the first attribute off a tag's list. Keys and values are a few bytes long,
// which plain loops cross faster than a search.
func cutAttribute(list []byte) (key, value, rest []byte) {
	i := 0
	for i < len(list) && list[i] <= ' ' {
		i++
	}
	start := i
	for i < len(list) && list[i] != '=' && list[i] > ' ' {
		i++
	}
	key = list[start:i]
	for i < len(list) && list[i] != '"' && list[i] != '\'' {
		i++
	}
	for end := i + 1; end < len(list); end++ {
		if list[end] == list[i] {
			return key, list[i+1 : end], list[end+1:]
		}
	}
	return nil, nil, nil
}

// parseIndex reads a whole number that is not negative, and gives -1 for anything else.
func parseIndex(digits []byte) int {
	if len(digits) == 0 || len(digits) > 9 {
		return -1
	}
	n := 0
	for _, b := range digits {
		if b-'0' > 9 {
			return -1
		}
		n = n*10 + int(b-'0')
	}
	return n
}

// parseColumn gives the column, from 0, of a reference such as "AB12"; -1 if it has none.
func parseColumn(reference []byte) int {
	column := 0
	for _, b := range reference {
		letter := (b | 0x20) - 'a'
		if letter >= 26 || column > MaxFields {
			break
		}
		column = column*26 + int(letter) + 1
	}
	return column - 1
}
