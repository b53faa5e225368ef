package filetask_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/registry"
)

type member struct {
	Phone  string      `column:"手机,required"`
	Points int32       `column:"积分"`
	Credit json.Number `column:"额度"`
	Born   *time.Time  `column:"生日,date"`
	Active *bool       `column:"启用"`
}

type note struct {
	N    int    `column:"n"`
	Body string `column:"body"`
}

func TestAHandlerChecksEveryRowAndThenGetsTypedBatches(t *testing.T) {
	t.Parallel()
	var calls []string
	var got []member
	c := newCentre(t, sqlite(t), "", registry.DefineImport("members", registry.ImportHandler[member]{
		Pace: registry.Pace{BatchSize: 2},
		Check: func(_ context.Context, task *registry.Task, m member) error {
			if calls = append(calls, "check"); m.Points < 0 {
				return errors.Join(registry.Refuse("积分", "is negative"), registry.Refuse("", "ask %s", task.UserID))
			}
			return nil
		},
		Execute: func(_ context.Context, _ *registry.Task, batch *registry.Batch[member]) error {
			calls, got = append(calls, "execute"), append(got, batch.Rows...)
			if batch.Lines[0] == 6 {
				batch.Refuse(0, errors.New("no such member"))
			}
			return nil
		},
	})).start()
	task := c.do(upload("members", "积分,手机,额度,生日,启用\n1,0138,\"1,234.50\",2026年3月4日,true\n-1,b,1,,\n1,,1,,\n2,c,1,,0\n3,d,1,,\n9999999999,e,1,,\n"))
	c.wantEnding(task, completed, "2 imported, 4 rejected")
	c.wantResult(task, "积分|手机|额度|生日|启用|Import result", "1|0138|1,234.50|2026年3月4日|true|Imported",
		"-1|b|1|||Not imported: 积分: is negative; ask li", "1||1|||Not imported: 手机…", "2|c|1||0|Imported",
		"3|d|1|||Not imported: no such member", "9999999999|e|1|||Not imported: 积分…")
	want := []member{
		{"0138", 1, "1234.5", new(time.Date(2026, 3, 4, 0, 0, 0, 0, shanghai)), new(true)},
		{"c", 2, "1", nil, new(false)},
		{"d", 3, "1", nil, nil},
	}
	if diff := cmp.Diff(want, got) + cmp.Diff("check check check check execute execute", strings.Join(calls, " ")); diff != "" {
		t.Error(diff)
	}
}

func TestAHandlersTransactionRollsBackWithItsBatch(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, "", registry.DefineImport("notes", registry.ImportHandler[note]{
			Pace: registry.Pace{BatchSize: 2},
			ExecuteTx: func(ctx context.Context, _ *registry.Task, tx *sql.Tx, batch *registry.Batch[note]) error {
				for _, row := range batch.Rows {
					if row.N == 4 {
						panic("a bug")
					}
					if _, err := tx.ExecContext(ctx, "INSERT INTO note (n) VALUES (?)", row.N); err != nil {
						return err
					}
				}
				return nil
			},
		})).start()
		task := c.do(upload("notes", notes(4)))
		c.wantEnding(task, failed, "2 imported; 2 after row 3 not imported")
		c.wantResult(task, "n|body|Import result", "1|text 1|Imported", "2|text 2|Imported", "3|text 3|Not imported", "4|text 4|Not imported")
		c.wantRows("SELECT n FROM note ORDER BY n", "1", "2")
	})
}

func TestAFailedSendLeavesItsRowsInDoubtAndItsErrorToOperators(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), "", registry.DefineImport("notes", registry.ImportHandler[note]{
		Pace: registry.Pace{BatchSize: 1},
		Execute: func(_ context.Context, _ *registry.Task, batch *registry.Batch[note]) error {
			if batch.Rows[0].N == 2 {
				return errors.New("the inner service is down")
			}
			return nil
		},
	})).start()
	task := c.do(upload("notes", notes(3)))
	c.wantEnding(task, failed, "the task failed on the server; an operator can see why in run 1; 1 imported; rows 3 to 3 may or may not")
	c.wantResult(task, "n|body|Import result", "1|text 1|Imported", "2|text 2|In doubt…", "3|text 3|Not imported")
	c.stop()
	c.wantRows("SELECT result FROM job_instance WHERE message LIKE 'the inner service is down; 3 read, 1 written%'", "aborted")
}

func TestACancelLetsABatchOnItsWayArrive(t *testing.T) {
	t.Parallel()
	sending, sent := make(chan context.Context, 3), make(chan struct{})
	c := newCentre(t, sqlite(t), "", registry.DefineImport("notes", registry.ImportHandler[note]{
		Pace: registry.Pace{BatchSize: 1},
		Execute: func(ctx context.Context, _ *registry.Task, _ *registry.Batch[note]) error {
			sending <- ctx
			<-sent
			return ctx.Err()
		},
	})).start()
	id := c.submit(upload("notes", notes(3)))
	<-sending
	_, err := c.Cancel(t.Context(), id)
	c.must(err)
	close(sent)
	c.wantEnding(c.awaitEnd(id), failed, "cancelled; 1 imported; 2 after row 2 not imported")
}

func TestAnExportHandlerIsCalledForEachPage(t *testing.T) {
	t.Parallel()
	type params struct {
		UpTo int `param:"up_to"`
	}
	type row struct {
		N    int        `column:"序号"`
		Code string     `column:"编码"`
		At   *time.Time `column:"时间"`
	}
	c := newCentre(t, sqlite(t), "", registry.DefineExport("numbers", registry.ExportHandler[params, row]{
		Pace: registry.Pace{BatchSize: 2},
		Check: func(_ context.Context, _ *registry.Task, p params) (int64, error) {
			if p.UpTo > 10 {
				return 0, registry.Refuse("up_to", "is at most 10")
			}
			return int64(p.UpTo), nil
		},
		Execute: func(_ context.Context, _ *registry.Task, p params, page registry.Page[row]) (rows []row, err error) {
			if page.Last == nil {
				return []row{{1, "007", new(time.Date(2026, 3, 4, 20, 0, 0, 0, time.UTC))}}, nil
			}
			for n := page.Last.N + 1; n <= p.UpTo && len(rows) < page.Size; n++ {
				rows = append(rows, row{N: n})
			}
			return rows, nil
		},
	})).start()
	task := c.do(export("numbers", `{"up_to": "4"}`))
	c.wantEnding(task, completed, "4 exported")
	c.wantResult(task, "序号|编码|时间", "1|007|2026-03-05 04:00:00", "2", "3", "4")
	c.wantEnding(c.do(export("numbers", `{"up_to": 11}`)), failed, "up_to: is at most 10; no file was made")
}
