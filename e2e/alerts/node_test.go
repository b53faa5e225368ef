package alerts_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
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

// command runs the built binary in dir, with config as its schedulerd.yaml.
func command(t *testing.T, dir, config string, args ...string) *exec.Cmd {
	must(t, os.WriteFile(filepath.Join(dir, "schedulerd.yaml"), []byte("timezone: Asia/Shanghai\n"+config), 0o600))
	cmd := exec.CommandContext(t.Context(), testbed.Binary(t), args...) //nolint:gosec // our own binary
	cmd.Dir = dir
	return cmd
}

// serve starts a node and returns its console's address.
func serve(t *testing.T, dir, config string) string {
	node, err := testbed.StartProcess(command(t, dir, "listen: 127.0.0.1:0\n"+config, "serve"))
	must(t, err)
	t.Cleanup(func() {
		if node.Kill(); t.Failed() {
			t.Log(node.Output())
		}
	})
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	must(t, node.Await(t.Context(), func() bool { return address.MatchString(node.Output()) }))
	return address.FindString(node.Output())
}

// documentedAccount returns db's URL under an account with only the grants of the deployment page.
func documentedAccount(t *testing.T, db testbed.Database) string {
	if db.Engine == testbed.SQLite {
		return db.URL
	}
	grants := regexp.MustCompile(`GRANT (.+) ON ops\.\*`).FindStringSubmatch(read(t, "docs/deployment.md"))[1]
	root, user := db.Open(t), db.Name[max(0, len(db.Name)-30):]
	testbed.Exec(t, root, "CREATE USER `"+user+"` IDENTIFIED BY 'secret'")
	t.Cleanup(func() { _, _ = root.Exec("DROP USER `" + user + "`") }) //nolint:noctx // the test's context has ended
	testbed.Exec(t, root, "GRANT "+grants+" ON `"+db.Name+"`.* TO `"+user+"`")
	return strings.Replace(db.URL, "root@", user+":secret@", 1)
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
