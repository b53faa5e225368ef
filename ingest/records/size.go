package records

import (
	"fmt"
	"strconv"
	"strings"
)

// Size is a number of bytes, written in a config as 1048576, 512KB, 100MB or
// 2GB. Each unit is 1,024 of the one before.
type Size int64

const sizeUnits = "KMGT"

// UnmarshalText reads a size with its unit.
func (s *Size) UnmarshalText(text []byte) error {
	number := strings.ToUpper(strings.TrimSpace(string(text)))
	number = strings.TrimSuffix(strings.TrimSuffix(number, "B"), "I")
	unit := 1.0
	for i, letter := range sizeUnits {
		if rest, ok := strings.CutSuffix(number, string(letter)); ok {
			number, unit = rest, float64(int64(1)<<(10*(i+1)))
			break
		}
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if bytes := n * unit; err == nil && bytes >= 0 && bytes < 1<<62 {
		*s = Size(bytes)
		return nil
	}
	return fmt.Errorf("%q is not a size such as 500MB or 2GB", text)
}

func (s Size) String() string {
	n, unit := float64(s), ""
	for i := 0; n >= 1024 && i < len(sizeUnits); i++ {
		n, unit = n/1024, sizeUnits[i:i+1]
	}
	return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + unit + "B"
}
