package web_test

import (
	"errors"
	"io/fs"
	"mime"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/testbed"
)

const submit = "POST /api/v1/file-tasks"

func (s *site) storedFiles() (n int) {
	_ = filepath.WalkDir(filepath.Join(s.dir, "state", "files", "tasks"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			n++
		}
		return nil
	})
	return n
}

func TestAnImportGoesFromUploadToADownloadUnderItsChineseName(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	parts := []string{"file=sku,price\na,1\nb,x\n", "business_type=products", "task_id=任务1", "lang=zh"}
	queued := s.want(s.upload("alice", parts...), 202)
	if task := s.awaitTask("任务1", "over"); task.Status != "completed" || task.UserID != "alice" || task.Rows.Written != 1 || task.Rows.Rejected != 1 {
		t.Fatalf("got %+v", task)
	}
	result := s.want(s.send("alice", "GET "+queued.header.Get("Location")+"/result", ""), 200)
	disposition := result.header.Get("Content-Disposition")
	if _, params, err := mime.ParseMediaType(disposition); err != nil || !strings.HasPrefix(params["filename"], "商品 清单") ||
		strings.ContainsFunc(disposition, func(r rune) bool { return r > '~' }) {
		t.Errorf("got %s, %v", disposition, err)
	}
	if part := s.want(s.send("alice", "GET /api/v1/file-tasks/任务1/result", "", "Range", "bytes=0-1"), 206); part.body != "PK" {
		t.Errorf("got %q", part.body)
	}

	before := s.storedFiles()
	s.want(s.upload("alice", parts...), 200, `"task_status":"completed"`)
	s.want(s.upload("alice", parts[2], parts[1], parts[0]), 200, `"task_status":"completed"`)
	s.want(s.upload("bob", parts...), 409)
	if after := s.storedFiles(); after != before {
		t.Errorf("repeats left %d files behind", after-before)
	}
}

func TestAFieldAfterTheFileCounts(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	s.want(s.upload("service", "business_type=products", "file=sku\na\n", "dry_run=true", "task_id=t", "user_id=carol"), 202, `"user_id":"carol"`)
	s.awaitTask("t", "over")
	if n := testbed.Value[int](t, s.db, "SELECT COUNT(*) FROM product"); n != 0 {
		t.Errorf("a dry run wrote %d rows", n)
	}
}

func TestABadSubmissionSaysWhyAndLeavesNothing(t *testing.T) {
	s := startSQLiteSite(t, tokens+"max_upload: 1KB")
	const file = "file=sku\na\n"
	for want, parts := range map[string][]string{
		`\"url\" is not a field`:        {file, "business_type=products", "url=tasks/another"},
		`\"result_url\" is not a field`: {"result_url=x", file},
		"file: is given twice":          {file, file, "business_type=products"},
		"neither true nor false":        {file, "business_type=products", "dry_run=maybe"},
		"needs a file":                  {"business_type=products", "task_type=import"},
		"nope":                          {file, "business_type=nope"},
	} {
		s.want(s.upload("alice", parts...), 422, want)
	}
	for want, body := range map[string]string{
		`unknown field \"url\"`: `{"business_type": "products", "url": "tasks/another"}`,
		"user_id: must be":      `{"business_type": "products", "user_id": 7}`,
		"goes on after":         `{"business_type": "products"} {}`,
		"not a file task":       `business_type=products`,
	} {
		s.want(s.send("alice", submit, body), 422, want)
	}
	whole, contentType := formOf(t, "business_type=products", "file=sku\na\nb\nc\n")
	for _, end := range []string{"b\n", "c\n\r\n--"} {
		s.want(s.send("alice", submit, whole[:strings.LastIndex(whole, end)+len(end)], "Content-Type", contentType), 422, "cut short")
	}
	s.want(s.send("alice", submit, "a=b", "Content-Type", "application/x-www-form-urlencoded"), 415)
	s.want(s.send("alice", submit, whole, "Content-Type", "multipart/form-data"), 400)
	s.want(s.upload("alice", "business_type=products", "file="+strings.Repeat("x", 1025)), 413, "max_upload")
	s.want(s.upload("alice", file, "ext="+strings.Repeat("x", 1<<16)), 413, "ext")
	s.want(s.send("alice", submit, `{"ext": "`+strings.Repeat("x", 1<<20)+`"}`), 413)

	if tasks := testbed.Value[int](t, s.db, "SELECT COUNT(*) FROM file_task"); tasks != 0 || s.storedFiles() != 0 {
		t.Errorf("%d tasks and %d files are left", tasks, s.storedFiles())
	}
}

func TestAnUploadThatWillBeRefusedIsNotSent(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	for who, want := range map[string]int{"alice": 413, "viewer": 403, "": 401} {
		r := s.request(who, submit, iotest.ErrReader(errors.New("the body was asked for")),
			"Content-Type", "multipart/form-data; boundary=x", "Expect", "100-continue")
		r.ContentLength = 1 << 40
		s.want(s.do(r), want)
	}
}

func TestAFullQueueAnswers429UntilATaskIsCancelled(t *testing.T) {
	s := startSQLiteSite(t, tokens+"max_queued: 1")
	slow := func(id string) answer {
		return s.upload("alice", "task_id="+id, "business_type=slow", "file=sku\na\nb\n")
	}
	s.want(slow("first"), 202)
	s.awaitTask("first", "running")
	s.want(slow("second"), 202, `"state":"queued"`)
	if full := s.want(slow("third"), 429); full.header.Get("Retry-After") == "" {
		t.Error("429 has no Retry-After")
	}
	s.want(slow("second"), 200)
	s.want(s.send("alice", "GET /api/v1/file-tasks/second/result", ""), 409)
	s.want(s.send("alice", "POST /api/v1/file-tasks/second/cancel", ""), 202, `"task_status":"fail"`)
	s.want(slow("third"), 202)

	page := decode[ops.TaskPage](s, s.want(s.send("alice", "GET /api/v1/file-tasks?limit=2", ""), 200))
	if len(page.Items) != 2 || page.Items[0].TaskID != "third" || page.Next != page.Items[1].ID {
		t.Errorf("got %+v", page)
	}
	s.want(s.send("admin", "GET /api/v1/audit?target=second", ""), 200, `"actor":"alice","via":"api","action":"task.cancel"`, "task.submit")
}
