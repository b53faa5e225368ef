package filetask_test

import (
	"strings"
	"testing"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/testbed"
)

func TestAUsersCellsStayOutOfRunMessagesAndNotices(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), products).start()
	chat := notify.Target{Name: "chat", On: []notify.Event{notify.TaskFinished}}
	c.must(c.options.Store.Subscribe(t.Context(), []notify.Subscription{chat.Subscription()}))
	c.wantEnding(c.do(upload("notes", notes(1)+"secret,b\n")), completed, "secret")
	c.wantEnding(c.do(upload("notes", "n,body\nsecret,b\n")), failed, "secret")
	c.wantEnding(c.do(upload("products", "secret,b\n")), failed, "secret")
	c.stop()
	c.wantRows("SELECT message FROM job_instance ORDER BY id", "2 read, 1 written, 1 rejected, 0 skipped",
		"the task failed, and the run's log says why; 1 read, 0 written, 1 rejected, 0 skipped",
		"the task failed, and the run's log says why; 0 read, 0 written, 0 rejected, 0 skipped")
	c.wantRows("SELECT COUNT(DISTINCT instance_id) FROM job_log WHERE message LIKE '%secret%'", "3")
	if notices := testbed.Rows(t, c.db, "SELECT * FROM notice"); len(notices) != 3 || strings.Contains(strings.Join(notices, ""), "secret") {
		t.Errorf("the notices are %q", notices)
	} else if all := strings.Join(notices, ""); strings.Count(all, `"fail"`) != 2 || strings.Count(all, `"products"`) != 1 {
		t.Errorf("the notices do not name each task's type and status: %q", notices)
	}
}

func TestTheServersOwnErrorsAreKeptFromTheOwner(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), "{imports: {gone: {table: payroll}}, exports: {gone: {query: SELECT * FROM payroll}}}").start()
	c.wantEnding(c.do(upload("gone", notes(1))), failed, "the task failed on the server; an operator can see why in run 1; nothing was written")
	c.wantEnding(c.do(export("gone", "")), failed, "the task failed on the server; an operator can see why in run 2; no file was made")
	c.stop()
	c.wantRows("SELECT COUNT(*) FROM job_instance WHERE message LIKE '%payroll%'", "2")
}
