package web_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/testbed"
)

// A rule gives a route's status for each caller.
type rule struct {
	route, body                                   string
	admin, viewer, owner, other, service, limited int
}

func readable(route string) rule { return rule{route, "", 200, 200, 403, 403, 403, 403} }

func adminOnly(route, body string, status int) rule {
	return rule{route, body, status, 403, 403, 403, 403, 403}
}

func anyone(route string) rule { return rule{route, "", 200, 200, 200, 200, 200, 200} }

// rules runs in order, on a site where alice's import "private" was run 1.
func rules() []rule {
	return []rule{
		{"POST /api/v1/file-tasks", `{"task_id": "mine", "user_id": "alice", "business_type": "products"}`, 200, 403, 200, 403, 200, 403},
		{"POST /api/v1/file-tasks", `{"task_id": "mine", "business_type": "products"}`, 409, 403, 200, 409, 409, 403},
		{"POST /api/v1/file-tasks", `{"task_id": "mine", "user_id": "alice", "business_type": "invoices"}`, 409, 403, 409, 403, 409, 409},
		{"GET /api/v1/file-tasks", "", 200, 403, 200, 200, 200, 200},
		{"GET /api/v1/file-tasks?user_id=alice", "", 200, 403, 200, 403, 200, 200},
		{"GET /api/v1/file-tasks?business_type=products", "", 200, 403, 200, 200, 200, 403},
		{"GET /api/v1/file-tasks/{task_id}", "", 200, 403, 200, 404, 200, 404},
		{"GET /api/v1/file-tasks/{task_id}/result", "", 200, 403, 200, 404, 200, 404},
		{"POST /api/v1/file-tasks/{task_id}/cancel", "", 409, 403, 409, 404, 409, 404},
		{"GET /api/v1/file-task-types", "", 200, 403, 200, 200, 200, 200},
		{"GET /api/v1/imports/{type}/template", "", 200, 403, 200, 200, 200, 403},

		adminOnly("POST /api/v1/schedules", `{"name": "x", "cron": "@yearly", "job_key": "noop"}`, 201),
		readable("GET /api/v1/schedules"),
		readable("GET /api/v1/schedules/{name}"),
		adminOnly("PATCH /api/v1/schedules/{name}", `{"enabled": false}`, 200),
		adminOnly("POST /api/v1/schedules/{name}/run", "", 202),
		readable("GET /api/v1/schedules/{name}/durations"),
		adminOnly("DELETE /api/v1/schedules/{name}", "", 204),
		readable("GET /api/v1/next-fires?cron=@daily"),
		readable("GET /api/v1/jobs"),

		readable("GET /api/v1/instances"),
		readable("GET /api/v1/instances/{id}"),
		adminOnly("GET /api/v1/instances/{id}/logs", "", 200),
		adminOnly("GET /api/v1/instances/{id}/rejects", "", 200),
		adminOnly("GET /api/v1/instances/{id}/rejects.csv", "", 200),
		adminOnly("POST /api/v1/instances/{id}/cancel", "", 409),

		readable("GET /api/v1/sources"),
		readable("GET /api/v1/sources/{feed}/{source}/days"),
		adminOnly("POST /api/v1/sources/{feed}/{source}/run", "", 202),
		adminOnly("POST /api/v1/calendars/{name}", "2027-10-01", 200),
		readable("GET /api/v1/calendars"),
		readable("GET /api/v1/calendars/{name}"),
		adminOnly("DELETE /api/v1/calendars/{name}", "", 204),

		readable("GET /api/v1/status"),
		readable("GET /api/v1/nodes"),
		adminOnly("GET /api/v1/audit", "", 200),
		anyone("GET /api/v1/me"),
		readable("GET /metrics"),
		anyone("GET /api/docs"),
		anyone("GET /api/openapi.json"),
	}
}

func TestEveryRouteHoldsEveryRoleToItsOwn(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		s := startSite(t, database, tokens)
		s.want(s.upload("alice", "task_id=private", "business_type=products", `ext={"note": "private"}`, "file=sku,price\nprivate,1\nb,private\n"), 202)
		s.awaitTask("private", "over")
		s.want(s.send("alice", "POST /api/v1/file-tasks", `{"task_id": "mine", "business_type": "products", "format": "csv"}`), 202)
		s.awaitTask("mine", "over")
		s.want(s.send("alice", "GET /api/v1/file-tasks/mine/result", ""), 200, "private")

		fill := strings.NewReplacer("{task_id}", "private", "{type}", "products", "{name}", "x", "{id}", "1", "{feed}", "stock", "{source}", "daily")
		for _, r := range rules() {
			for who, want := range map[string]int{
				"": 401, "unknown": 401, "admin": r.admin, "viewer": r.viewer, "alice": r.owner,
				"bob": r.other, "upper": r.other, "padded": r.other, "service": r.service, "limited": r.limited,
			} {
				got := s.send(who, fill.Replace(r.route), r.body)
				if got.status != want {
					t.Errorf("%s as %q: got %d, want %d: %.200s", r.route, who, got.status, want, got.body)
				}
				entitled := slices.Contains([]string{"admin", "alice", "service"}, who)
				if !entitled && got.status < 400 && (strings.Contains(got.body, "private") || strings.Contains(got.body, `"mine"`)) {
					t.Errorf("%s shows alice's task to %q: %.500s", r.route, who, got.body)
				}
			}
		}

		for _, who := range []string{"bob", "upper", "padded"} {
			task := decode[ops.Task](s, s.want(s.send(who, "POST /api/v1/file-tasks", `{"business_type": "products"}`), 202))
			if task = s.awaitTask(task.TaskID, "over"); task.Status != "completed" || task.Rows.Read != 0 {
				t.Errorf("%s exported %+v", who, task)
			}
		}
		s.want(s.send("bob", "POST /api/v1/file-tasks", `{"business_type": "products", "business_data": {"user_id": "alice"}}`), 422)
		s.want(s.upload("bob", "file=sku\nx\n", "business_type=products", "user_id=alice"), 403)
		s.want(s.upload("limited", "file=sku\nx\n", "business_type=products"), 403)
		if run := decode[ops.Run](s, s.send("viewer", "GET /api/v1/instances/1", "")); string(run.Params) != "null" || cmp.Or(run.Message, run.TaskID) != "" {
			t.Errorf("a viewer sees %+v", run)
		}
	})
}

func TestEveryDocumentedRouteHasARule(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	doc := decode[struct {
		Paths map[string]map[string]json.RawMessage
	}](s, s.want(s.send("viewer", "GET /api/openapi.json", ""), 200))
	page := s.want(s.send("viewer", "GET /api/docs", ""), 200, "/api/v1/file-tasks")
	if len(doc.Paths) == 0 || strings.Contains(page.body, `"http`) || strings.Contains(page.body, `="//`) {
		t.Errorf("the document has %d paths, or its page needs the network", len(doc.Paths))
	}
	for path, methods := range doc.Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + path
			if !slices.ContainsFunc(rules(), func(r rule) bool { return strings.Split(r.route, "?")[0] == route }) {
				t.Errorf("%s has no rule", route)
			}
			s.want(page, 200, `data-method="`+strings.ToUpper(method)+`" data-path="`+path+`"`)
		}
	}
	s.want(s.send("viewer", "GET /api/docs/try.js", ""), 200)
	s.want(s.send("viewer", "GET /api/docs/style.css", ""), 200)
}
