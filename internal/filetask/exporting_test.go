package filetask_test

import (
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/registry"
)

const exports = `
exports:
  products:
    query: SELECT sku AS 商品编码, name FROM product WHERE price * 2 >= :min AND (:name IS NULL OR name = :name) ORDER BY sku LIMIT :top
    params: {min: {default: 0, min: 0}, name: {optional: true}, top: {type: integer, default: 10}}
  mine: {query: "SELECT sku FROM product WHERE edited_by = :user_id", format: csv}
  typed: {query: SELECT * FROM typed}
  few: {query: SELECT sku FROM product, max_rows: 2}
  counted: {query: SELECT nothing FROM nowhere, count: SELECT COUNT(*) FROM product, max_rows: 2}
  delete: {query: DELETE FROM product}
  drop: {query: DROP TABLE product}
  notes: {query: SELECT body FROM note}
  daily:
    query: SELECT :day AS day
    params: {day: {type: date}}
    file_name: "日报_{date:yyyyMMdd}"
`

func withProducts(t *testing.T, db testbed.Database) *centre {
	c := newCentre(t, db, exports).start()
	testbed.Exec(t, c.db, "INSERT INTO product (sku, name, price, edited_by) VALUES ('a', 'tea', 1, 'li'), ('b', 'it''s', 2, 'wu'), ('c', 'oil', 3, 'wu')")
	return c
}

func TestParamsAreBoundAndNeverSpliced(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := withProducts(t, db)
		c.wantResult(c.do(export("products", "")), "商品编码|name", "a|tea", "b|it's", "c|oil")
		c.wantResult(c.do(export("products", `{"min": "2.5", "top": 1, "name": ""}`)), "商品编码|name", "b|it's")
		c.wantResult(c.do(export("products", `{"name": "it's"}`)), "商品编码|name", "b|it's")
		c.wantResult(c.do(export("products", `{"name": "x' OR '1' = '1"}`)), "商品编码|name")
		if got := c.download(c.do(export("mine", ""))); got != "\ufeffsku\r\na\r\n" {
			t.Errorf("the owner's rows are %q", got)
		}
	})
}

func TestAnOwnerIsNotTakenForOneWhoseNameCollatesTheSame(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, `
exports:
  mine: {query: "SELECT sku, ':user_id' AS said FROM product /* :user_id */ WHERE edited_by = :user_id"}`).start()
		testbed.Exec(t, c.db, "INSERT INTO product (sku, edited_by, shop) VALUES ('a', 'li', 1), ('b', 'wu', 42)")
		for user, rows := range map[string][]string{"li": {"a|:user_id"}, "LI": nil, "lí": nil, "li ": nil} {
			request := export("mine", "")
			request.UserID = user
			c.wantResult(c.do(request), append([]string{"sku|said"}, rows...)...)
		}
	})
}

func TestAnOwnerIsNotTakenForTheNumberThatTheirNameStartsWith(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, `exports: {mine: {query: "SELECT sku FROM product WHERE shop = :user_id"}}`).start()
		testbed.Exec(t, c.db, "INSERT INTO product (sku, shop) VALUES ('a', 0), ('b', 42)")
		request := export("mine", "")
		request.UserID = "42"
		c.wantResult(c.do(request), "sku", "b")
		for _, request.UserID = range []string{"42@qq.com", "li", "张三", "42号", "42" + strings.Repeat("x", 150)} {
			c.wantEnding(c.do(request), failed, "no file was made")
		}
	})
}

func TestADefaultIsOfferedAsTheValueThatItStandsFor(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), `exports: {since: {query: "SELECT :year AS year", params: {year: {default: "{date:yyyy}"}}}}`).start()
	c.wantResult(c.do(export("since", "")), "year", c.Types()[0].Params[0].Default)
}

func TestBadParamsAreRefusedAtOnce(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), exports)
	for _, test := range []struct{ businessType, data, want string }{
		{"products", `{"min": "cheap"}`, `min "cheap"`},
		{"products", `{"min": -1}`, `min "-1"`},
		{"products", `{"top": 1.5}`, `top "1.5"`},
		{"products", `{"mni": 1}`, "the params are: min, name, top"},
		{"products", `{"name": ["a"]}`, "must be text"},
		{"products", `[1]`, "must be a JSON object"},
		{"mine", `{"user_id": "wu"}`, "cannot be set"},
		{"daily", `{}`, `needs "day"`},
		{"daily", `{"day": "2026-02-30"}`, `day "2026-02-30"`},
	} {
		_, _, err := c.Submit(t.Context(), export(test.businessType, test.data))
		if !errors.Is(err, filetask.ErrInvalid) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.data, err, test.want)
		}
	}
}

func TestCellsKeepTheirTypes(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, exports).start()
		testbed.Exec(t, c.db, `CREATE TABLE typed (code VARCHAR(9), formula TEXT, n INT, long_id BIGINT, price DECIMAL(6,2),
			ratio FLOAT, bits BIT(9), day DATE, blank INT, at DATETIME)`)
		testbed.Exec(t, c.db, `INSERT INTO typed VALUES ('007', '=1+1', -5, 1234567890123456789, 12.25, 0.1, 257, '2026-03-04', NULL, '2026-03-04 05:06:07')`)
		var got []records.Cell
		c.eachRecord(c.download(c.do(export("typed", ""))), func(r *records.Record) {
			got = nil
			for _, cell := range r.Cells {
				got = append(got, records.Cell{Text: []byte(cell.String()), Kind: cell.Kind})
			}
		})
		cell := func(kind records.Kind, text string) records.Cell { return records.Cell{Kind: kind, Text: []byte(text)} }
		want := []records.Cell{
			cell(records.Text, "007"), cell(records.Text, "=1+1"), cell(records.Number, "-5"), cell(records.Text, "1234567890123456789"),
			cell(records.Number, "12.25"), cell(records.Number, "0.1"), cell(records.Number, "257"), cell(records.Date, "2026-03-04"),
			cell(records.Text, ""), cell(records.Date, "2026-03-04 05:06:07"),
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestATimestampIsExportedAsItWasImported(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, "")
		var err error
		c.options.Zone, err = time.LoadLocation("Europe/Berlin") // the test servers have no zone tables
		c.must(err)
		c.configure(exports + "imports: {typed: {table: typed}}")
		testbed.Exec(t, c.db, "CREATE TABLE typed (n INT, at TIMESTAMP(3) NULL)")
		const file = "\ufeffn,at\r\n1,2026-01-04 05:06:07.000\r\n2,2026-07-04 05:06:07.125\r\n3,\r\n"
		c.wantEnding(c.start().do(upload("typed", file)), completed, "3 imported")
		request := export("typed", "")
		request.Format = "csv"
		if got := c.download(c.do(request)); got != file {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnExportCannotWrite(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := withProducts(t, db)
		c.wantEnding(c.do(export("delete", "")), failed, "no file was made")
		c.wantEnding(c.do(export("drop", "")), failed, "no file was made")
		c.wantRows("SELECT COUNT(*) FROM product", "3")
	})
}

func TestAnExportThatWouldBeCutShortFailsAndGivesNoFile(t *testing.T) {
	t.Parallel()
	c := withProducts(t, sqlite(t))
	testbed.Exec(t, c.db, "INSERT INTO note (n, body) VALUES (1, ?)", strings.Repeat("x", 40_000))
	for businessType, want := range map[string]string{"few": "more than 2 rows", "counted": "more than 2 rows", "notes": "export with format csv"} {
		task := c.do(export(businessType, ""))
		c.wantEnding(task, failed, want)
		if _, err := c.Result(t.Context(), task.TaskID); !errors.Is(err, filetask.ErrNoResult) {
			t.Errorf("%s: got %v", businessType, err)
		}
	}
	request := export("notes", "")
	request.Format = "CSV"
	if got := c.download(c.do(request)); len(got) < 40_000 {
		t.Errorf("the CSV has %d bytes", len(got))
	}
}

func TestACancelStopsTheQuery(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, "exports: {slow: {query: SELECT SLEEP(600) AS nap}}").start()
		naps := func(want int) func() bool {
			return func() bool {
				return want == testbed.Value[int](t, c.db, "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT SLEEP%'")
			}
		}
		id := c.submit(export("slow", ""))
		testbed.Eventually(t, "the query to start", naps(1))
		_, err := c.Cancel(t.Context(), id)
		c.must(err)
		c.wantEnding(c.awaitEnd(id), failed, "cancelled; no file was made")
		testbed.Eventually(t, "the query to stop", naps(0))
	})
}

func TestAScheduledExportLandsInTheStoreOncePerTime(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), exports).start()
	for run := range 2 {
		c.must(sqldb.Transact(t.Context(), c.db, func(tx *sql.Tx) error {
			_, err := c.options.Store.Enqueue(t.Context(), tx, store.NewRun{
				Schedule: "report", JobKey: "export", Entry: "daily", Cause: store.CauseManual, ScheduledAt: time.Date(2026, 3, 3, 17, 0, 0, 0, time.UTC),
				Params: `{"name": "daily", "format": "csv", "params": {"day": "{date-1d:yyyy-MM-dd}"}}`,
			})
			return err
		}))
		testbed.Eventually(t, "the run", func() bool {
			return testbed.Value[int](t, c.db, "SELECT COUNT(*) FROM job_instance WHERE state = 'over'") > run
		})
	}
	c.wantRows("SELECT DISTINCT result, message FROM job_instance", "completed|1 exported: exports/report/日报_20260304.csv")
	tasks, err := c.List(t.Context(), filetask.Filter{UserID: "schedule:report"})
	if err != nil || len(tasks) != 1 {
		t.Fatalf("got %v, %v", tasks, err)
	}
	c.wantResult(tasks[0], "day", "2026-03-03")
}

func TestASchedulesParamsAreCheckedBeforeItFires(t *testing.T) {
	t.Parallel()
	jobs, err := registry.New(newCentre(t, sqlite(t), exports+products).Jobs()...)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ key, params, want string }{
		{"export", `{"name": "daily"}`, `needs "day"`},
		{"export", `{"name": "products", "format": "pdf"}`, "format"},
		{"export", `{"name": "mine"}`, "a schedule has no user"},
		{"import", `{"name": "notes"}`, "use a feed"},
	} {
		job, _ := jobs.Job(test.key)
		if _, err := job.Bind([]byte(test.params)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.params, err, test.want)
		}
	}
}
