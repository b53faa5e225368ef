package fault_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/schedulerd/internal/testbed"
)

const lease = 2 * time.Second

type cluster struct {
	t      *testing.T
	random *rand.Rand
	server *testbed.Server
	db     *sql.DB
	nodes  []*node
}

// A node reaches the database through a proxy of its own.
type node struct {
	dir     string
	proxy   *testbed.Proxy
	process *testbed.Process
}

func newCluster(t *testing.T, engine testbed.Engine, seed uint64) *cluster {
	testbed.NewDatabase(t, engine) // ends the test where servers are not wanted, or not to be had
	server, err := testbed.StartDatabase(t.Context(), engine)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	database, err := server.NewDatabase(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	c := &cluster{t: t, random: rand.New(rand.NewPCG(seed, 0)), server: server, db: database.Open(t)} //nolint:gosec // seeded on purpose
	for range 3 {
		n := &node{dir: t.TempDir(), proxy: testbed.NewProxy(t, database.Addr)}
		config := fmt.Sprintf("database: %q\ntimezone: UTC\nlisten: \"\"\nlease: %s\nshutdown_grace: 0s\n", database.Via(n.proxy.Addr).URL, lease)
		if err := os.WriteFile(filepath.Join(n.dir, "schedulerd.yaml"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		c.nodes = append(c.nodes, n)
		c.start(n) // all three migrate at once
	}
	c.awaitWhole()
	return c
}

func (c *cluster) start(n *node) {
	cmd := exec.CommandContext(c.t.Context(), os.Args[0], "serve") //nolint:gosec // this test binary
	cmd.Dir, cmd.Env = n.dir, append(os.Environ(), envNode+"=1")
	process, err := testbed.StartProcess(cmd)
	c.must(err)
	n.process = process
	c.t.Cleanup(func() {
		process.Kill()
		if output := process.Output(); c.t.Failed() || strings.Contains(output, "DATA RACE") {
			c.t.Errorf("process %d:\n%s", process.PID(), output)
		}
	})
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// await waits until a query gives true. It bears with a server that is coming back.
func (c *cluster) await(query string, args ...any) {
	c.t.Helper()
	testbed.Eventually(c.t, query, func() (ok bool) {
		return c.db.QueryRowContext(c.t.Context(), query, args...).Scan(&ok) == nil && ok
	})
}

func (c *cluster) awaitWhole() {
	c.t.Helper()
	since := time.Now().UTC().Format("2006-01-02 15:04:05.000")
	c.await("SELECT COUNT(*) = 3 AND SUM(pid IN (?, ?, ?) AND heartbeat_at > ?) = 3 FROM node",
		c.nodes[0].process.PID(), c.nodes[1].process.PID(), c.nodes[2].process.PID(), since)
}

// victim picks a node that is in the middle of a run, and gives its id.
func (c *cluster) victim() (victim *node, id string) {
	testbed.Eventually(c.t, "a node to have a run", func() bool {
		var pid int
		err := c.db.QueryRowContext(c.t.Context(), `SELECT node.id, node.pid FROM node JOIN job_instance ON job_instance.node = node.id
			WHERE state = 'running' ORDER BY RAND(?) LIMIT 1`, c.random.Int32()).Scan(&id, &pid)
		i := slices.IndexFunc(c.nodes, func(n *node) bool { return n.process.PID() == pid })
		if err == nil && i >= 0 {
			victim = c.nodes[i]
		}
		return victim != nil
	})
	return victim, id
}

// awaitTakeover waits until the node is gone and what it had has been done again.
func (c *cluster) awaitTakeover(id string) {
	c.t.Helper()
	c.await(`SELECT NOT EXISTS (SELECT 1 FROM node WHERE id = ?) AND NOT EXISTS (SELECT 1 FROM job_instance lost
		LEFT JOIN job_instance again ON again.retry_of = lost.id WHERE lost.node = ? AND (lost.state <> 'over' OR again.state <> 'over'))`, id, id)
}

func (c *cluster) kill() {
	n, id := c.victim()
	n.process.Kill()
	c.start(n)
	c.awaitTakeover(id)
}

func (c *cluster) freeze() {
	n, id := c.victim()
	c.must(n.process.Signal(syscall.SIGSTOP))
	c.awaitTakeover(id)
	c.must(n.process.Signal(syscall.SIGCONT))
}

func (c *cluster) partition() {
	n, id := c.victim()
	n.proxy.Stall(true)
	c.awaitTakeover(id)
	n.proxy.Stall(false)
}

func (c *cluster) terminate() {
	n, _ := c.victim()
	c.must(n.process.Signal(syscall.SIGTERM))
	c.must(n.process.Wait())
	c.start(n)
}

func (c *cluster) restartDatabase() {
	c.victim()
	c.server.Process.Kill()
	time.Sleep(lease) // the length of the outage
	c.must(c.server.Start(c.t.Context()))
}

// cutConnections cuts in the middle of replies, so that some commits go unheard.
func (c *cluster) cutConnections() {
	for range 30 {
		c.nodes[c.random.IntN(3)].proxy.CutAfter(c.random.Int64N(3000) + 1)
		time.Sleep(time.Duration(c.random.IntN(200)) * time.Millisecond)
	}
	for _, n := range c.nodes {
		n.proxy.CutAfter(0)
	}
}
