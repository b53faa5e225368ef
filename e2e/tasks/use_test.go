package tasks_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

const productsFile = "商品编码,名称,价格\n007,茶,12.5\n008,盐,2\n009,米,-1\n"

// manual returns the code blocks of one language in the page, in order.
func manual(t *testing.T, language string) (blocks []string) {
	page, err := os.ReadFile(filepath.Join(testbed.Root(), "docs", "file-tasks.md"))
	must(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestTheManualTakesAReaderFromUploadToDownload(t *testing.T) {
	t.Parallel()
	s := newSite(t, testbed.NewDatabase(t, testbed.MariaDB), manual(t, "yaml")[0])
	statements := manual(t, "sql")
	testbed.Exec(t, s.db, statements[0])
	s.Write("products.csv", productsFile)
	s.serve()
	var script string
	for _, block := range manual(t, "sh") {
		if strings.Contains(block, "curl") {
			script += strings.ReplaceAll(block, "http://127.0.0.1:8080", s.url)
		}
	}
	s.shell(script)
	s.want(0, `["商品编码","名称","价格"]`, "preview", "--json", "template.xlsx")
	s.want(0, `["009","米","-1","Not imported: `, "preview", "--json", "result.xlsx")
	s.want(0, `["商品编码","名称","价格"]`+"\n"+`["007","茶","12.5"]`+"\n", "preview", "--json", "products.xlsx")
	s.wantRows("SELECT sku, edited_by FROM product ORDER BY sku", "007|42; 008|42")

	insert, _, _ := strings.Cut(statements[1], ";")
	testbed.Exec(t, s.db, insert)
	s.await("SELECT result_message FROM file_task WHERE task_id = 't-1003'", "1 exported")
	testbed.Exec(t, s.db, statements[2])
	s.want(0, "", "run", "price-list", "--at", "2026-01-02T06:00:00+08:00", "--wait")
	s.want(0, `["008","盐","2.00"]`, "preview", "--json", "state/files/exports/price-list/products_20260102_060000.csv")
}

func TestTheCommandsReportByExitCodeAndOutput(t *testing.T) {
	t.Parallel()
	s := newSite(t, testbed.NewDatabase(t, testbed.SQLite), manual(t, "yaml")[0])
	testbed.Exec(t, s.db, "CREATE TABLE product (sku TEXT PRIMARY KEY, name TEXT, price DECIMAL(10,2), edited_by TEXT)")
	s.Write("products.xls", productsFile)
	s.Write("bad.csv", "商品编码,名称,价格\n009,米,-1\n")

	s.want(0, "only in a real import; the first bad row is row 4", "import", "products", "products.xls", "--dry-run")
	s.wantRows("SELECT COUNT(*) FROM product", "0")
	s.want(0, `"rows":{"read":3,"written":2,"rejected":1,"skipped":0}`, "import", "products", "products.xls", "--json", "--user", "42")
	s.want(1, "未写入任何数据，失败 1 行", "import", "products", "bad.csv", "--lang", "zh", "-o", "result.xlsx")
	s.want(0, "未导入", "preview", "result.xlsx")
	s.want(2, "there are: products", "import", "prodcts", "bad.csv")
	s.want(2, "name another", "import", "products", "bad.csv", "-o", "bad.csv")
	s.want(2, "there is no folder", "import", "products", "bad.csv", "-o", "nowhere/result.xlsx")
	s.want(2, "is a directory", "import", "products", "products.xls", "-o", "state")

	s.want(0, "1 exported", "export", "products", "-o", "out.csv", "--param", "min_price=10")
	if got, err := os.ReadFile(filepath.Join(s.Dir, "out.csv")); string(got) != "\ufeff商品编码,名称,价格\r\n007,茶,12.5\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
	s.want(2, "the params are: min_price", "export", "products", "-o", "out.csv", "--param", "min=10")
	s.want(2, "with -o", "export", "products")
	s.wantRows("SELECT result FROM job_instance ORDER BY id", "completed; completed; aborted; completed")
	s.wantRows("SELECT COUNT(*) FROM audit_log JOIN file_task ON target = task_id WHERE via = 'cli'", "4")

	testbed.Exec(t, s.db, "DROP TABLE product")
	s.want(1, "no such table: product", "export", "products", "-o", "none.csv")
	if _, err := os.Stat(filepath.Join(s.Dir, "none.csv")); err == nil {
		t.Error("a failed export left a file")
	}
}

func TestTheExampleHandlersWork(t *testing.T) {
	t.Parallel()
	received := make(chan string, 1)
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short body fails the comparison
		received <- string(body)
	}))
	defer service.Close()
	s := newSite(t, testbed.NewDatabase(t, testbed.SQLite), "")
	s.Env = append(s.Env, "COUPON_URL="+service.URL)
	s.Binary = filepath.Join(s.Dir, "tasks")
	must(t, testbed.Build(t.Context(), "./examples/tasks", s.Binary))
	testbed.Exec(t, s.db, "CREATE TABLE member (phone VARCHAR(20) PRIMARY KEY, name VARCHAR(50) NOT NULL, points INT NOT NULL)")
	testbed.Exec(t, s.db, "INSERT INTO member VALUES ('001', '甲', 5), ('002', '乙', 1)")

	s.Write("points.csv", "手机号,积分\n001,10\n002,0\n003,10\n")
	s.want(0, "1 imported, 2 rejected", "import", "points", "points.csv")
	s.want(0, "1 exported", "export", "members", "-o", "members.xlsx", "--param", "min_points=2")
	s.want(0, `["001","甲","15"]`, "preview", "--json", "members.xlsx")

	s.Write("coupons.csv", "手机号,金额,有效期\n001,9.90,2027/3/4\n")
	var task struct {
		ID string `json:"task_id"`
	}
	must(t, json.Unmarshal([]byte(s.want(0, "1 imported", "import", "coupons", "coupons.csv", "--json")), &task))
	want := `[{"idempotency_key":"` + task.ID + `/2","phone":"001","amount":9.9,"expires":"2027-03-04T00:00:00+08:00"}]`
	if got := <-received; got != want {
		t.Errorf("the service got %s, want %s", got, want)
	}
}
