package console_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	cdplog "github.com/chromedp/cdproto/log"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"example.com/schedulerd/internal/testbed"
)

// A tab is a page in headless Chromium. A script error or a breach of the content policy fails the test.
type tab struct {
	*site
	ctx       context.Context
	downloads string
}

func openTab(s *site) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testbed.Program(s.t, "chromium")), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("accept-lang", "en"), chromedp.WSURLReadTimeout(testbed.Patience))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium will not start as root otherwise
	}
	b := &tab{site: s, downloads: s.t.TempDir()}
	ctx, stop := context.WithTimeout(context.Background(), 8*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx, options...)
	b.ctx, _ = chromedp.NewContext(ctx)
	var watchers sync.WaitGroup
	s.t.Cleanup(func() { release(); stop(); watchers.Wait() })
	must(s.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(1360, 860)))
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads})
	must(s.t, err)
	b.watch(&watchers)
	return b
}

func (b *tab) watch(watchers *sync.WaitGroup) {
	dialogs := chromedp.Events(b.ctx, cdppage.JavascriptDialogOpening)
	watchers.Go(func() {
		for dialog, err := range dialogs {
			if err != nil {
				return
			}
			if dialog.Type != "confirm" {
				b.t.Errorf("the page opened a dialog: %s", dialog.Message)
			}
			_, _ = chromedp.Call(b.ctx, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true}) // the click waits if this fails
		}
	})
	must(b.t, chromedp.Listen(b.ctx, func(event any) {
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			b.t.Errorf("script error: %s", event.ExceptionDetails.Exception.Description)
		case *cdplog.EventEntryAdded:
			if event.Entry.Source == "security" {
				b.t.Errorf("content policy: %s", event.Entry.Text)
			}
		}
	}))
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testbed.Patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
}

func (b *tab) login(token string) {
	b.t.Helper()
	b.visit("/login")
	b.fill("[name=token]", token)
	b.follow("#login button")
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// follow clicks, and waits until the next page has loaded.
func (b *tab) follow(selector string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void]("window.left = true"))
	b.click(selector)
	b.until(`!window.left && document.readyState === "complete"`)
}

// fill types into a field, in place of what it holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`document.querySelector(%q).value = ""`, selector)), chromedp.SendKeys(chromedp.CSS(selector), text))
}

// until waits for a script to give true. It may fail meanwhile, as when the page is being replaced.
func (b *tab) until(script string) {
	b.t.Helper()
	holds := testbed.Poll(b.t.Context(), func() bool {
		ok, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script))
		return ok
	})
	if !holds {
		text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + document.body.innerText"))
		b.t.Fatalf("never true: %s\n%s", script, strings.TrimSpace(text))
	}
}

// sees waits until an element shows the text.
func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q).innerText.includes(%q)", selector, text))
}

// download clicks a link, and returns the path of the file that arrives.
func (b *tab) download(selector, suffix string) (path string) {
	b.t.Helper()
	b.click(selector)
	testbed.Eventually(b.t, "the download arrives", func() bool {
		files, _ := filepath.Glob(filepath.Join(b.downloads, "*"+suffix))
		path = strings.Join(files, "")
		return path != ""
	})
	return path
}
