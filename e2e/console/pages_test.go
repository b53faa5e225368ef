package console_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

func TestEveryPageRendersInBothLanguagesAndTextStaysText(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		s := startSite(t, database)
		c := s.client(admin)
		c.get("/").has(t, http.StatusOK, "All is well", "Add the first schedule")
		c.get("/tasks").has(t, http.StatusOK, "No imports or exports yet")
		c.get("/feeds").has(t, http.StatusOK, "Not run yet")
		address := regexp.MustCompile(`(?:href|action|src)="([^"#]+)`)
		for _, path := range s.fill() {
			for lang, word := range map[string]string{"fr, en;q=0.5": "History", "zh-CN,zh;q=0.9,en;q=0.8": "执行记录"} {
				c.lang = lang
				p := c.get(path)
				if path != "/login" {
					p.has(t, http.StatusOK, word)
				}
				p.lacks(t, markup, "ZgotmplZ", ` style="`)
				for _, link := range address.FindAllStringSubmatch(p.html, -1) {
					if !strings.HasPrefix(link[1], "/sched/") {
						t.Errorf("%s links outside the prefix, to %s", path, link[1])
					}
				}
			}
		}
	})
}

func TestEachRoleSeesAndDoesOnlyItsPart(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pages := s.fill()
	stranger, watcher, user := s.client(""), s.client(viewer), s.client(clerk)
	for _, path := range pages {
		if p := stranger.get(path); !strings.HasPrefix(p.path, "/login") {
			t.Errorf("a stranger reached %s", p.path)
		}
		if p := user.get(path); p.status != http.StatusForbidden && p.path != "/tasks" && p.path != "/login" {
			t.Errorf("a user reached %s", p.path)
		}
		watcher.get(path).lacks(t, `action="/sched/schedule/`, `action="/sched/source/`, `id="log"`, `id="rejects"`, "/sched/tasks")
	}
	user.get("/").has(t, http.StatusOK, "No imports or exports yet").lacks(t, "/sched/schedules", "/sched/nodes")
	task := url.QueryEscape(s.rows("SELECT task_id FROM file_task"))
	user.get("/tasks/result?id="+task).has(t, http.StatusNotFound)
	user.post("/tasks/cancel?id="+task, nil).has(t, http.StatusNotFound)
	watcher.get("/runs/1/rejects.csv").has(t, http.StatusForbidden, "Not allowed")
	for _, action := range []string{
		"/schedule/edit", "/schedule/run?name=broken", "/schedule/enable?name=broken", "/schedule/delete?name=broken",
		"/runs/1/cancel", "/source/run?feed=cells&source=south",
	} {
		watcher.post(action, nil).has(t, http.StatusForbidden)
		user.post(action, nil).has(t, http.StatusForbidden)
	}
}

func TestLoginReturnsToThePageAndLogoutEndsIt(t *testing.T) {
	t.Parallel()
	c := newSite(t).client("")
	c.get("/runs?status=aborted").has(t, http.StatusOK, `name="next" value="/runs?status=aborted"`)
	c.post("/login", url.Values{"token": {"guess"}}).has(t, http.StatusUnauthorized, "That token is not known")
	if p := c.post("/login", url.Values{"token": {admin}, "next": {"/runs?status=aborted"}}); p.path != "/runs?status=aborted" {
		t.Errorf("landed on %s", p.path)
	}
	c.post("/logout", nil)
	c.get("/nodes").has(t, http.StatusOK, `name="token"`)
}

func TestTheScheduleFormKeepsWhatWasTypedAndOthersEdits(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(admin)
	form := url.Values{"name": {"report"}, "job_key": {"noop"}, "cron": {"0 0 9 ? * 1-5"}, "params": {`{"seconds": 2}`}, "paused": {"on"}}
	c.post("/schedule/edit", form).has(t, http.StatusUnprocessableEntity, "set cron_dialect", `value="0 0 9 ? * 1-5"`, "seconds&#34;: 2")
	form.Set("cron_dialect", "spring")
	c.post("/schedule/edit", form).has(t, http.StatusOK, "Saved.", "Paused")

	version := regexp.MustCompile(`name="version" value="(\d+)"`)
	form.Set("version", version.FindStringSubmatch(c.get("/schedule/edit?name=report").html)[1])
	testbed.Exec(t, s.db, "UPDATE schedule SET description = 'theirs'")
	form.Del("paused")
	form.Set("description", "mine")
	warned := c.post("/schedule/edit?name=report", form).has(t, http.StatusConflict, "someone changed this schedule")
	s.await("SELECT description FROM schedule", "theirs")
	form.Set("version", version.FindStringSubmatch(warned.html)[1])
	c.post("/schedule/edit?name=report", form).has(t, http.StatusOK, "Saved.")
	s.await("SELECT description, enabled FROM schedule", "mine|0")

	c.post("/schedule/delete?name=report", nil).has(t, http.StatusOK, "no schedules yet")
	c.get("/changes").has(t, http.StatusOK, "Schedule created", "Schedule changed", "Schedule deleted")
	c.get("/schedule?name=report").has(t, http.StatusNotFound, "no schedule named")
}

func TestBackfillAndHistoryReadTimesInTheConfigsZone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(admin)
	c.post("/schedule/edit", url.Values{"name": {"hourly"}, "job_key": {"noop"}, "cron": {"@hourly"}, "paused": {"on"}})
	c.post("/schedule/run?name=hourly", url.Values{"from": {"2026-03-01T00:00"}, "to": {"2026-03-03T23:00"}}).has(t, http.StatusOK, "The runs are queued")
	s.await("SELECT COUNT(*) FROM job_instance WHERE state = 'over'", "72")

	first := c.get("/runs?schedule=hourly")
	next := regexp.MustCompile(`rel="next" href="/sched([^"]+)"`).FindStringSubmatch(first.html)
	second := c.get(strings.ReplaceAll(next[1], "&amp;", "&"))
	if rows := strings.Count(first.html+second.html, `<td class="name">`); rows != 72 {
		t.Errorf("the two pages hold %d runs", rows)
	}
	c.get("/runs?from=2026-03-02&to=2026-03-02").has(t, http.StatusOK, "2026-03-02 00:00:00 <small>UTC&#43;8", "2026-03-02 23:00:00").
		lacks(t, "2026-03-01 23:00:00", "2026-03-03 00:00:00")
	c.get("/runs?from=yesterday").has(t, http.StatusUnprocessableEntity, "is not a time")
}

func TestRefusedUploadsSayWhy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.client(clerk)
	c.upload("/tasks?import=products", "big.csv", strings.Repeat("x", 1<<20+1)).has(t, http.StatusRequestEntityTooLarge, "max_upload")
	c.upload("/tasks?import=gone", "a.csv", "sku\n").has(t, http.StatusUnprocessableEntity, "gone")
	s.await("SELECT COUNT(*) FROM file_task", "0")
}

func TestADatabaseOutageGetsAnHonestPage(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.MariaDB)
	proxy := testbed.NewProxy(t, database.Addr)
	c := startSite(t, database.Via(proxy.Addr)).client(admin)
	proxy.Refuse(true)
	c.get("/").has(t, http.StatusInternalServerError, "The database may be out of reach").lacks(t, proxy.Addr)
	proxy.Refuse(false)
	testbed.Eventually(t, "the page is back", func() bool { return c.get("/").status == http.StatusOK })
}
