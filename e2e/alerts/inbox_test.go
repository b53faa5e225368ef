package alerts_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/testbed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testbed.Root(), name))
	must(t, err)
	return string(text)
}

// documentedGrants are those of the deployment page.
func documentedGrants(t *testing.T) string {
	return regexp.MustCompile(`GRANT (.+) ON ops\.\*`).FindStringSubmatch(read(t, "docs/deployment.md"))[1]
}

// account returns db under a new account with only these grants.
func account(t *testing.T, db testbed.Database, grants string) testbed.Database {
	if db.Engine == testbed.SQLite {
		return db
	}
	root, user := db.Open(t), db.Name[max(0, len(db.Name)-30):]
	testbed.Exec(t, root, "CREATE USER `"+user+"` IDENTIFIED BY 'secret'")
	t.Cleanup(func() { _, _ = root.Exec("DROP USER `" + user + "`") }) //nolint:noctx // the test's context has ended
	testbed.Exec(t, root, "GRANT "+grants+" ON `"+db.Name+"`.* TO `"+user+"`")
	db.URL = strings.Replace(db.URL, "root@", user+":secret@", 1)
	return db
}

// An inbox is a webhook that keeps what it gets.
type inbox struct {
	url     string
	mu      sync.Mutex
	notices []notify.Notice
}

func newInbox(t *testing.T) *inbox {
	in := new(inbox)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Notices []notify.Notice }
		if json.NewDecoder(r.Body).Decode(&body) == nil {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.notices = append(in.notices, body.Notices...)
		}
	}))
	t.Cleanup(server.Close)
	in.url = server.URL
	return in
}

func (in *inbox) await(t *testing.T, event notify.Event, schedule string) (found notify.Notice) {
	t.Helper()
	testbed.Eventually(t, string(event)+" of "+schedule, func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		i := slices.IndexFunc(in.notices, func(n notify.Notice) bool { return n.Event == event && n.Schedule == schedule })
		if i >= 0 {
			found = in.notices[i]
		}
		return i >= 0
	})
	return found
}
