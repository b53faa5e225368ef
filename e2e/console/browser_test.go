package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/xuri/excelize/v2"
)

// One browser serves all the steps, since starting it costs more than any of them.
func TestInARealBrowser(t *testing.T) {
	t.Parallel()
	b := openTab(newSite(t))
	b.login(admin)
	for _, step := range []struct {
		name string
		run  func(*tab)
	}{
		{"one page says which source failed, and one click runs it again", rerunAFailedSource},
		{"editing a cron shows its next fires", editACron},
		{"a run shows its progress and can be cancelled", watchAndCancel},
		{"a long log is shown whole", readALongLog},
		{"the keyboard reaches the content and the search", useTheKeyboard},
		{"a workbook with bad rows comes back marked", uploadAWorkbook},
		{"an export takes its params", exportAFile},
		{"a page says when it has gone stale", loseTheServer},
	} {
		t.Log(step.name)
		step.run(b)
	}
}

func rerunAFailedSource(b *tab) {
	b.sees("h1", "All is well")
	b.failLastNight()
	for _, text := range []string{"cells / south", "south_20270101.csv", "line 3"} {
		b.sees("#sources", text) // with no reload
	}
	b.Write("south_20270101.csv", "id,lac\n1,10\n2,20\n")
	b.follow("#sources button")
	b.sees("h1", "Completed")
	b.await("SELECT COUNT(*) FROM cell WHERE area = 'south'", "2")
	b.visit("/")
	b.sees("h1", "All is well")
}

func editACron(b *tab) {
	b.visit("/schedule?name=nightly-cells")
	b.follow("#edit")
	b.fill("[name=cron]", "0 0 9 ? * 6#3 2198")
	b.sees("#preview", "Fri 2198-01-19 09:00:00 UTC+8")
	b.fill("[name=cron]", "0 0 9 ? * 6#3")
	b.sees("#preview", "the third Sat in Spring")
	b.fill("[name=cron]", "0 15 4 L 2 ? 2196")
	b.sees("#preview", "2196-02-29 04:15:00")
	b.follow("#save")
	b.sees("main", "Saved.")
	b.await("SELECT cron FROM schedule", "0 15 4 L 2 ? 2196")
}

func watchAndCancel(b *tab) {
	b.schedule("slow", "noop", `{"seconds": 600}`)
	b.visit("/schedule?name=slow")
	b.follow("#run-now")
	b.until(`document.querySelector("#run progress").value >= 1`)
	b.do(chromedp.Focus(chromedp.ID("cancel")), chromedp.Evaluate[chromedp.Void](`window.seen = document.querySelector("#run progress").value`))
	b.until(`document.querySelector("#run progress").value > seen && document.activeElement.id === "cancel"`)
	b.follow("#cancel")
	b.sees("h1", "Interrupted")
}

func readALongLog(b *tab) {
	b.schedule("count", "command", `{"name": "count"}`)
	b.visit("/schedule?name=count")
	b.follow("#run-now")
	b.until(`[...document.querySelectorAll("#log span")].map((line) => line.textContent).join() === Array.from({length: 1200}, (_, i) => i + 1).join()`)
}

func useTheKeyboard(b *tab) {
	b.visit("/schedules")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
	b.until(`document.activeElement.id === "main"`)
	b.do(chromedp.KeyEvent("/"))
	b.until(`document.activeElement.name === "q"`)
	b.fill("[name=q]", "slow"+kb.Enter)
	b.until(`location.search.includes("slow") && document.querySelectorAll("tbody tr").length === 1`)
}

func uploadAWorkbook(b *tab) {
	book, path := excelize.NewFile(), filepath.Join(b.Dir, "商品.xlsx")
	for i, row := range [][]any{{"商品编码", "价格"}, {"A1", 9.5}, {"A2", -1}, {"A3", "free"}, {"A4", 120}} {
		must(b.t, book.SetSheetRow("Sheet1", fmt.Sprintf("A%d", i+1), &row))
	}
	must(b.t, book.SaveAs(path))

	b.follow(`[action$="/logout"] button`)
	b.login(clerk)
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{b.Write("big.csv", strings.Repeat("x", 2<<20))}))
	b.click("#import button")
	b.sees("#import .note", "over the limit")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path}))
	b.follow("#import button")
	b.sees("#tasks", "Some bad rows")
	b.await("SELECT sku FROM product ORDER BY sku", "A1; A4")

	path = b.download("#tasks .result", ".xlsx")
	result, err := excelize.OpenFile(path)
	must(b.t, err)
	rows, err := result.GetRows(result.GetSheetName(0))
	must(b.t, err)
	if !strings.Contains(filepath.Base(path), "商品") || len(rows) != 5 || !strings.Contains(rows[3][2], "free") {
		b.t.Errorf("%s holds %q", path, rows)
	}
}

func exportAFile(b *tab) {
	b.fill(`[name="param.min_price"]`, "100")
	b.do(chromedp.SetValue(chromedp.CSS(`[name="param.since"]`), "2027-01-01T08:30"), chromedp.SetValue(chromedp.CSS("[name=format]"), "csv"))
	b.follow("#export button")
	b.sees("#tasks tbody tr", "Download")
	content, err := os.ReadFile(b.download("#tasks .result", ".csv"))
	must(b.t, err)
	if text := string(content); !strings.Contains(text, "A4,120") || strings.Contains(text, "A1") {
		b.t.Errorf("the export holds %q", text)
	}
}

func loseTheServer(b *tab) {
	b.follow(`[action$="/logout"] button`)
	b.login(admin)
	b.daemon.Kill()
	b.until(`!document.getElementById("offline").hidden`)
}

// With SCHEDULERD_SCREENSHOTS naming a folder, it leaves a picture of each page there.
func TestEveryPageFitsADeskAndAPhoneInBothLanguages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	b, pages := openTab(s), s.fill()
	b.login(admin)
	for _, look := range []struct {
		lang, theme, paper string
		width              int64
	}{{"en", "light", "rgb(245, 246, 249)", 1360}, {"zh", "dark", "rgb(16, 19, 24)", 375}} {
		b.follow("[name=lang][value=" + look.lang + "]")
		b.follow("[name=theme][value=" + look.theme + "]")
		b.do(chromedp.EmulateViewport(look.width, 860))
		for i, path := range pages {
			b.visit(path)
			b.until(fmt.Sprintf(`document.documentElement.lang.startsWith(%q) && getComputedStyle(document.body).backgroundColor === %q`, look.lang, look.paper))
			b.until(`[document.documentElement, ...document.querySelectorAll(".card")].every((box) => box.scrollWidth <= box.clientWidth)`)
			b.until(`[...document.querySelectorAll("input:not([type=hidden]), select, textarea")].every((field) => field.labels.length || field.ariaLabel)`)
			if dir := os.Getenv("SCHEDULERD_SCREENSHOTS"); dir != "" {
				picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
				must(t, err)
				must(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%02d.png", look.lang, i)), picture, 0o600)) //nolint:gosec // the tester's own folder
			}
		}
	}
}
