package web_test

import (
	"net/url"
	"strings"
	"testing"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/testbed"
)

func TestAScheduleIsMadeRunCancelledAndCounted(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	path := "/api/v1/schedules/" + url.PathEscape("夜间/50% ?")
	s.want(s.send("admin", "POST /api/v1/schedules",
		`{"name": "夜间/50% ?", "cron": "0 0 2 1 1 ?", "job_key": "noop", "params": {"seconds": 3600}, "enabled": false}`),
		201, `"enabled":false`, `"overlap":"skip"`, `"retry_delay_s":10`)
	s.want(s.send("admin", "POST "+path+"/run", ""), 202, `"id":1`)
	s.awaitRun("1", "running")
	s.want(s.send("viewer", "GET /api/v1/status", ""), 200, `"running":1`, `"live_nodes":1`)
	s.want(s.send("admin", "POST /api/v1/instances/1/cancel", ""), 202, `"cancel_requested":true`)
	if run := s.awaitRun("1", "over"); run.Result != "interrupted" {
		t.Errorf("got %+v", run)
	}

	s.want(s.send("admin", "PATCH "+path, `{"params": {}, "enabled": true, "cron": null}`), 200, `"cron":"0 0 2 1 1 ?"`, `"params":{}`)
	s.want(s.send("admin", "POST "+path+"/run", `{"from": "2020-01-01T00:00:00Z", "to": "2022-06-01T00:00:00Z"}`), 202, `"ids":[2,3]`)
	s.awaitRun("3", "over")
	page := decode[ops.RunPage](s, s.want(s.send("viewer", "GET /api/v1/instances?result=completed&until=2021-06-01T00:00:00Z", ""), 200))
	if len(page.Items) != 1 || page.Items[0].ScheduledAt.Format("2006-01-02 15") != "2020-12-31 18" {
		t.Errorf("got %+v", page)
	}
	testbed.Eventually(t, "the runs to be counted", func() bool {
		return strings.Contains(s.send("viewer", "GET /metrics", "").body, `schedulerd_runs_total{job_key="noop",result="completed"} 2`)
	})
	s.want(s.send("viewer", "GET /metrics", ""), 200,
		`schedulerd_runs_total{job_key="noop",result="aborted"} 0`, "schedulerd_start_lag_seconds_count 0", "schedulerd_queue_depth 0",
		`schedulerd_run_duration_seconds_count{job_key="noop"} 3`, "schedulerd_schedules_invalid 0", "schedulerd_database_up 1",
		`schedulerd_schedule_last_success_timestamp_seconds{schedule="夜间/50% ?"} 1.`,
		`schedulerd_source_last_success_timestamp_seconds{feed="stock",source="daily"} 0`)

	s.want(s.send("admin", "PATCH "+path, `{"cron": "@every 1s"}`), 200)
	testbed.Eventually(t, "a fire's lag to be counted", func() bool {
		return !strings.Contains(s.send("viewer", "GET /metrics", "").body, "schedulerd_start_lag_seconds_count 0")
	})
}

func TestBadRequestsAreRefusedWithTheReason(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	s.want(s.send("admin", "POST /api/v1/schedules", `{"name": "x", "cron": "@daily", "job_key": "noop"}`), 201)
	for _, c := range []struct {
		route, body string
		status      int
		reason      string
	}{
		{"POST /api/v1/schedules", `{"name": "x", "cron": "@daily", "job_key": "noop"}`, 409, "already"},
		{"POST /api/v1/schedules", `{"name": "y", "cron": "0 0 9 ? * 1-5", "job_key": "noop"}`, 422, "cron_dialect"},
		{"POST /api/v1/schedules", `{"name": "y", "corn": "@daily"}`, 422, "corn"},
		{"POST /api/v1/schedules", `{"name": `, 400, "JSON"},
		{"POST /api/v1/schedules", `{"description": "` + strings.Repeat("x", 1<<20) + `"}`, 413, "large"},
		{"PATCH /api/v1/schedules/x", `{"params": {"secs": 1}}`, 422, "secs"},
		{"PATCH /api/v1/schedules/X", `{}`, 404, "no schedule"},
		{"GET /api/v1/schedules/%FF", "", 404, "no schedule"},
		{"POST /api/v1/schedules/x/run", `{"from": "2027-01-01T00:00:00Z"}`, 422, "both from and to"},
		{"GET /api/v1/instances?shedule=x", "", 422, "shedule"},
		{"GET /api/v1/instances?result=failed", "", 422, "aborted"},
		{"GET /api/v1/instances?until=9999-12-31T23:00:00-12:00", "", 422, "1970 and 9999"},
		{"GET /api/v1/instances?limit=1001", "", 422, "1000"},
		{"GET /api/v1/instances/99/rejects.csv", "", 404, "no run 99"},
		{"PUT /api/v1/schedules/x", `{}`, 404, "no PUT at this path"},
		{"GET /api/v1/imports/nope/template", "", 404, "nope"},
		{"POST /api/v1/sources/stock/nope/run", "", 404, "nope"},
	} {
		s.want(s.send("admin", c.route, c.body), c.status, c.reason)
	}
}

func TestAFailedSourceShowsItsRejectsAndIsMendedInOneCall(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	s.write("stock.csv", "sku,price\na,1\nb,<b>\n")
	s.want(s.send("admin", "POST /api/v1/schedules", `{"name": "load", "cron": "@yearly", "job_key": "ingest", "params": {"feed": "stock"}}`), 201)
	s.want(s.send("admin", "POST /api/v1/schedules/load/run", `{"at": "2026-03-04T05:00:00Z"}`), 202)
	s.awaitRun("1", "over")
	if status := decode[ops.Attention](s, s.send("viewer", "GET /api/v1/status", "")); status.Calm() || len(status.Failing) != 1 || len(status.Sources) != 1 {
		t.Fatalf("got %+v", status)
	}
	s.want(s.send("viewer", "GET /metrics", ""), 200, `schedulerd_source_failed{feed="stock",source="daily"} 1`, "schedulerd_schedules_failing 1")
	s.want(s.send("admin", "GET /api/v1/instances/1/rejects", ""), 200, `"line":3`, "b,<b>")
	s.want(s.send("admin", "GET /api/v1/instances/1/rejects.csv", ""), 200, "b,<b>")

	s.write("stock.csv", "sku,price\na,1\nb,2\n")
	s.want(s.send("admin", "POST /api/v1/sources/stock/daily/run", ""), 202, `"id":2`)
	if run := s.awaitRun("2", "over"); run.Result != "completed" || run.ScheduledAt.Format("2006-01-02 15") != "2026-03-04 05" {
		t.Errorf("got %+v", run)
	}
	if status := decode[ops.Attention](s, s.send("viewer", "GET /api/v1/status", "")); !status.Calm() {
		t.Errorf("got %+v", status)
	}
}
