package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
	"golang.org/x/text/width"
)

// printJSON writes one value as one line.
func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printTable lines up rows, the first being the heading.
func (a *app) printTable(rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], columns(oneLine(cell)))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			cell = oneLine(cell)
			line.WriteString(cell + strings.Repeat(" ", widths[i]-columns(cell)+2))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	_, err := fmt.Fprint(a.stdout, out.String())
	return err
}

// oneLine keeps users' text from moving the cursor or sending the terminal commands.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// columns is the width of text on a terminal, where a Chinese character takes two.
func columns(text string) (n int) {
	for _, r := range text {
		n++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}

// progressBar returns a function that draws a run's progress on a terminal, and one that clears it.
func (a *app) progressBar() (update func(done, total int64, message string), finish func()) {
	file, ok := a.stderr.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return func(int64, int64, string) {}, func() {}
	}
	const steps = 1000
	bar := progressbar.NewOptions(steps+1, progressbar.OptionSetWriter(file), progressbar.OptionSetWidth(24),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetPredictTime(false),
		progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	return func(done, total int64, message string) {
			bar.Describe(fmt.Sprintf("%.40s", oneLine(message)))
			if total > 0 {
				_ = bar.Set64(min(steps, done*steps/total)) // a bar that cannot be drawn stops nothing
			}
		}, func() {
			_ = bar.Finish()
		}
}
