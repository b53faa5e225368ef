package docs_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/testbed"
)

const exampleConfig = `listen: 127.0.0.1:0
servers: {omc: {url: "file://%s"}}
feeds:
  base_station: {table: station, mode: snapshot, server: omc, settle: 0s, sources: [{name: hw4g, path: stations.csv, scope: {vendor: hw}}]}
  sample: {table: station, mode: snapshot, server: omc, settle: 0s, sources: [{name: sample, path: sample.csv, scope: {vendor: sample}}]}
imports: {products: {table: product, key: [sku]}}
exports: {products: {query: "SELECT * FROM product WHERE price >= :min_price", params: {min_price: {default: 0}}}}
notify: [{name: mail, kind: webhook, url: %q}]`

// exampleSite serves a site that has every file, entry and row that the examples name.
func exampleSite(t *testing.T) (*testbed.Site, *sql.DB, *testbed.Node) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	site := testbed.NewSite(t, testbed.NewDatabase(t, testbed.SQLite), "")
	site.Configure(fmt.Sprintf(exampleConfig, site.Dir, receiver.URL))
	db := site.Database.Migrated(t)
	testbed.Exec(t, db, `CREATE TABLE station (vendor TEXT, cell_id TEXT, name TEXT);
		CREATE TABLE product (sku TEXT PRIMARY KEY, price INT); INSERT INTO product VALUES ('007', 12);
		INSERT INTO schedule (name, cron, job_key) VALUES ('stations', '0 30 2 * * ?', 'noop')`)
	const stations = "cell_id,name\n46001,东湖宾馆\n46002,西溪湿地\n"
	for _, name := range []string{"stations.csv", "sample.csv", "mended.csv"} {
		site.Write(name, stations)
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := io.WriteString(packer, stations); errors.Join(err, packer.Close()) != nil {
		t.Fatal("the sample could not be packed")
	}
	site.Write("HW4G_202701010000.csv.gz", packed.String())
	site.Write("holidays-2027.csv", "day,working,note\n2027-10-01,0,国庆节\n")
	site.Run("export", "products", "-o", "products.xlsx")
	return site, db, site.Serve()
}

func TestEveryCommandLineExampleSucceeds(t *testing.T) {
	t.Parallel()
	site, db, _ := exampleSite(t)
	testbed.Exec(t, db, `INSERT INTO job_instance (id, schedule_name, job_key, state, result) VALUES (1042, 'stations', 'ingest', 'over', 'aborted')`)
	shell := *site
	shell.Binary = "sh"
	for _, p := range pages(t) {
		text := strings.ReplaceAll(strings.Join(p.blocks("(?:sh|console)"), ""), "\\\n", " ")
		for _, args := range captures(`(?m)^ *(?:\$ )?schedulerd ((?:'[^']*'|"[^"]*"|[^#|>&;\n])*)`, text) {
			if args == "serve" || args == "demo" { // they do not end, and e2e/daemon runs both
				continue
			}
			testbed.Exec(t, db, "DELETE FROM schedule WHERE name = 'nightly'; DELETE FROM job_instance WHERE id = 42")
			testbed.Exec(t, db, "INSERT INTO job_instance (id, schedule_name, job_key, ready_at) VALUES (42, 'later', 'noop', ?)", time.Now().AddDate(1, 0, 0).Format(time.DateTime))
			if !strings.HasPrefix(args, "schedule add") {
				testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key) VALUES ('nightly', '0 30 2 * * ?', 'noop')")
			}
			if exit := shell.Try("-c", site.Binary+" "+args); exit.Code != 0 {
				t.Errorf("%s: schedulerd %s\n%s%s", p.name, args, exit.Stdout, exit.Stderr)
			}
		}
	}
}

func TestTheAPIPagesRequestsSucceed(t *testing.T) {
	t.Parallel()
	testbed.Program(t, "curl")
	site, db, node := exampleSite(t)
	site.Binary, site.Env = "sh", []string{"no_proxy=127.0.0.1"}
	for _, p := range pages(t) {
		if p.name == "api.md" {
			script := strings.NewReplacer("http://127.0.0.1:8080", node.URL, "curl ", "curl --fail ").Replace(strings.Join(p.blocks("sh"), ""))
			site.Run("-ec", script)
		}
	}
	if got := testbed.Rows(t, db, "SELECT enabled, cause FROM schedule JOIN job_instance ON schedule_name = name WHERE name = 'tick'"); fmt.Sprint(got) != "[0|manual]" {
		t.Errorf("the schedule and its run are %q", got)
	}
}
