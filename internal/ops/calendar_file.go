package ops

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/store"
)

const (
	maxCalendarBytes    = 1 << 20
	maxCalendarUnpacked = 16 << 20
	maxNoteChars        = 500
)

// readCalendar reads lines of date[,kind[,note]] under an optional header, and returns at least one day, in order.
func readCalendar(ctx context.Context, name string, r io.Reader) ([]store.CalendarDay, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxCalendarBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxCalendarBytes {
		return nil, refuse(ErrTooLarge, "a calendar's file may have at most %d bytes", maxCalendarBytes)
	}
	days, err := parseCalendar(ctx, name, content)
	if err != nil {
		return nil, refuse(ErrInvalid, "calendar %s: %v; nothing was loaded", name, err)
	}
	return days, nil
}

func parseCalendar(ctx context.Context, name string, content []byte) ([]store.CalendarDay, error) {
	file, err := records.New(ctx, bytes.NewReader(content), int64(len(content)), records.Format{MaxUnpacked: maxCalendarUnpacked})
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is in memory.
	reader, err := file.Read(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close() //nolint:errcheck // It is in memory.

	days, kindHeader := map[string]store.CalendarDay{}, ""
	for first := true; ; first = false {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		fields := append(record.Strings(), "", "")
		if first && !strings.ContainsFunc(fields[0], unicode.IsDigit) {
			kindHeader = strings.ToLower(strings.TrimSpace(fields[1]))
			continue
		}
		if record.BadQuote != 0 {
			return nil, fmt.Errorf("line %d: a quote is not closed", record.Line)
		}
		day, err := parseDay(fields, kindHeader)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", record.Line, err)
		}
		if earlier, seen := days[day.Day]; seen && earlier.Working != day.Working {
			return nil, fmt.Errorf("line %d: %s is both a holiday and a workday", record.Line, day.Day)
		}
		day.Calendar = name
		days[day.Day] = day
	}
	if len(days) == 0 {
		return nil, errors.New("the file has no dates; write lines such as 2027-10-01,holiday")
	}
	return slices.SortedFunc(maps.Values(days), byDate), nil
}

func parseDay(fields []string, kindHeader string) (day store.CalendarDay, err error) {
	date, err := convert.Constant(convert.Column{Name: "date", Type: convert.Date}, strings.TrimSpace(fields[0]), time.UTC)
	if err != nil {
		return day, err
	}
	day.Day, day.Note = string(date), strings.TrimSpace(fields[2])
	if utf8.RuneCountInString(day.Note) > maxNoteChars {
		return day, fmt.Errorf("the note is longer than %d characters", maxNoteChars)
	}
	day.Working, err = isWorking(strings.TrimSpace(fields[1]), kindHeader)
	return day, err
}

func isWorking(kind, header string) (bool, error) {
	switch strings.ToLower(kind) {
	case "", "holiday", "off", "休", "休息", "休息日", "放假", "假期", "节假日":
		return false, nil
	case "workday", "working", "work", "班", "上班", "补班", "工作日", "调休上班":
		return true, nil
	}
	flag, err := strconv.ParseBool(kind)
	switch {
	case err != nil:
		return false, fmt.Errorf("%q is neither holiday (休) nor workday (班); a note goes in the third field", kind)
	case header != "working" && header != "holiday":
		return false, fmt.Errorf("%q could mean either; write holiday or workday, or head the column working or holiday", kind)
	}
	return flag == (header == "working"), nil
}
