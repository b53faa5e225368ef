package records

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/schedulerd/internal/testbed"
)

func publicBook(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestPublicWorkbooksReadAsExpected(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testbed.Data(t, "xlsx"), "*.xlsx"))
	if err != nil || len(paths) < 20 {
		t.Fatalf("found %d workbooks, %v", len(paths), err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want, got [][]string
			if err := json.Unmarshal(publicBook(t, strings.TrimSuffix(path, "xlsx")+"expected.json"), &want); err != nil {
				t.Fatal(err)
			}
			err := eachBookRow(t, publicBook(t, path), Format{}, func(r *Record) {
				row := make([]string, len(r.Cells))
				for i, cell := range r.Cells {
					row[i] = string(cell.Text)
					if cell.Kind == Number && r.Line <= len(want) && i < len(want[r.Line-1]) {
						want[r.Line-1][i] = toFifteenDigits(want[r.Line-1][i])
					}
				}
				for len(row) > 0 && row[len(row)-1] == "" {
					row = row[:len(row)-1]
				}
				got = slices.Concat(got, make([][]string, r.Line-1-len(got)), [][]string{row})
			})
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func toFifteenDigits(text string) string {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return text
	}
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func TestPublicOldAndEncryptedWorkbooksAreRefusedWithAdvice(t *testing.T) {
	for name, want := range map[string]string{"calamine-date.xls": "save it as .xlsx", "calamine-pass_protected.xlsx": "password"} {
		_, err := bookText(t, publicBook(t, filepath.Join(testbed.Data(t, "xlsx"), "refuse", name)), Format{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want a word of %q", name, err, want)
		}
	}
}

func TestAWorkbookWithAnyByteSpoiltReadsRightOrNotAtAll(t *testing.T) {
	whole := publicBook(t, filepath.Join(testbed.Data(t, "xlsx"), "calamine-date_1904.xlsx"))
	want, err := bookText(t, whole, Format{})
	if err != nil {
		t.Fatal(err)
	}
	for at := 4; at < len(whole); at += 13 {
		spoilt := slices.Clone(whole)
		spoilt[at] ^= 0x10
		if got, err := bookText(t, spoilt, Format{}); err == nil && got != want {
			t.Errorf("byte %d spoilt: read %q", at, got)
		}
		if got, err := bookText(t, whole[:at], Format{}); err == nil {
			t.Errorf("cut at %d: read %q", at, got)
		}
	}
}
