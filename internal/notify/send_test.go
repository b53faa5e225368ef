package notify

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const token = "0a1b2c3d4e5f-token" //nolint:gosec // made up

type received struct {
	*http.Request
	body string
}

// receiver answers with each reply in turn, and then with the last.
func receiver(t *testing.T, status int, replies ...string) (url string, got chan received) {
	got = make(chan received, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := replies[min(len(got), len(replies)-1)]
		got <- received{r, string(body)}
		w.Header().Set("Location", "/login")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/hook/" + token + "?access_token=q" + token, got
}

func failure(text string) Notice {
	due := time.Date(2027, 1, 1, 19, 0, 0, 0, time.UTC)
	return Notice{Event: Aborted, At: due.Add(time.Minute), Count: 1, Schedule: "nightly", RunID: 7, ScheduledAt: due, Attempt: 2, Message: text}
}

func shanghai() *time.Location { return time.FixedZone("", 8*3600) }

func accepted(kind Kind) string {
	return map[Kind]string{DingTalk: `{"errcode":0,"errmsg":"ok"}`, WeCom: `{"errcode":0,"errmsg":"ok"}`, Feishu: `{"code":0,"msg":"success","data":{}}`, Slack: "ok"}[kind]
}

func sendOne(t *testing.T, target Target, notices ...Notice) received {
	t.Helper()
	url, got := receiver(t, http.StatusOK, accepted(target.Kind))
	target.URL = url
	if err := target.Send(t.Context(), notices, shanghai()); err != nil {
		t.Fatal(err)
	}
	return <-got
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestEachServiceGetsItsOwnPayloadAndMarkupStaysText(t *testing.T) {
	const head = `[schedulerd] nightly failed\nRun 7, due 2027-01-02 03:00:00 +08:00\n`
	for _, c := range []struct {
		Target
		want string
	}{
		{Target{Kind: DingTalk, Mention: []string{"13800000000"}}, `{"msgtype":"text","text":{"content":"` + head + `<!channel> & <@all>"},"at":{"atMobiles":["13800000000"],"isAtAll":false}}`},
		{Target{Kind: DingTalk, Mention: []string{"all"}}, `{"msgtype":"text","text":{"content":"` + head + `<!channel> & <@all>"},"at":{"isAtAll":true}}`},
		{Target{Kind: WeCom, Mention: []string{"all"}}, `{"msgtype":"text","text":{"content":"` + head + `<\u200b!channel> & <\u200b@all>","mentioned_mobile_list":["@all"]}}`},
		{Target{Kind: Feishu, Mention: []string{"all"}}, `{"msg_type":"text","content":{"text":"` + head + `<\u200b!channel> & <\u200b@all>\n<at user_id=\"all\"></at>"}}`},
		{Target{Kind: Slack}, `{"text":"` + head + `&lt;!channel&gt; &amp; &lt;@all&gt;","mrkdwn":false,"unfurl_links":false}`},
		{Target{Kind: Webhook}, `{"text":"` + head + `<!channel> & <@all>","notices":[{"event":"aborted","at":"2027-01-01T19:01:00Z","count":1,
			"schedule":"nightly","run_id":7,"scheduled_at":"2027-01-01T19:00:00Z","attempt":2,"message":"<!channel> & <@all>"}]}`},
	} {
		got := sendOne(t, c.Target, failure("<!channel> & <@all>"))
		if diff := cmp.Diff(decode[any](t, c.want), decode[any](t, got.body)); diff != "" {
			t.Errorf("%s: %s", c.Kind, diff)
		}
		if got.Method != http.MethodPost || !strings.HasPrefix(got.Header.Get("Content-Type"), "application/json") {
			t.Errorf("%s: %s %v", c.Kind, got.Method, got.Header)
		}
	}
}

func TestGoodNewsWakesNobody(t *testing.T) {
	good := failure("")
	good.Event = Recovered
	if got := sendOne(t, Target{Kind: WeCom, Mention: []string{"all"}}, good); strings.Contains(got.body, "@all") {
		t.Error(got.body)
	}
}

func TestSignaturesFollowEachServicesRule(t *testing.T) {
	mac := func(key, text string) []byte {
		h := hmac.New(sha256.New, []byte(key))
		h.Write([]byte(text))
		return h.Sum(nil)
	}
	check := func(kind Kind, timestamp string, unit time.Duration, got, want string) {
		n, _ := strconv.ParseInt(timestamp, 10, 64)
		if age := time.Since(time.Unix(0, 0).Add(time.Duration(n) * unit)); age.Abs() > 10*time.Minute || got != want {
			t.Errorf("%s: at %q signed %q, want %q", kind, timestamp, got, want)
		}
	}

	query := sendOne(t, Target{Kind: DingTalk, Secret: "SECabc"}, failure("")).URL.Query()
	check(DingTalk, query.Get("timestamp"), time.Millisecond, query.Get("sign"), base64.StdEncoding.EncodeToString(mac("SECabc", query.Get("timestamp")+"\nSECabc")))
	if query.Get("access_token") != "q"+token {
		t.Errorf("the token is lost from %v", query)
	}

	body := decode[struct{ Timestamp, Sign string }](t, sendOne(t, Target{Kind: Feishu, Secret: "abc"}, failure("")).body)
	check(Feishu, body.Timestamp, time.Second, body.Sign, base64.StdEncoding.EncodeToString(mac(body.Timestamp+"\nabc", "")))

	hook := sendOne(t, Target{Kind: Webhook, Secret: "abc"}, failure(""))
	timestamp := hook.Header.Get("X-Schedulerd-Timestamp")
	check(Webhook, timestamp, time.Second, hook.Header.Get("X-Schedulerd-Signature"), "sha256="+hex.EncodeToString(mac("abc", timestamp+"."+hook.body)))
}

func TestOnlyTheServicesOwnSuccessIsADelivery(t *testing.T) {
	for _, c := range []struct {
		kind        Kind
		status      int
		reply, want string
	}{
		{DingTalk, 200, `{"errcode":310000,"errmsg":"sign not match"}`, "310000: sign not match; check the robot's security settings"},
		{DingTalk, 200, `<html>log in to the proxy</html>`, "not dingtalk's"},
		{WeCom, 200, `{"errcode":93000,"errmsg":"invalid webhook url, key q` + token + `"}`, "93000: invalid webhook url"},
		{WeCom, 200, `{"code":0}`, "not wecom's"},
		{Feishu, 200, `{"code":19021,"msg":"sign match fail"}`, "19021"},
		{Feishu, 400, `{"code":9499,"msg":"Bad Request"}`, "9499"},
		{Slack, 404, "no_service", "404 Not Found: no_service"},
		{Slack, 200, "<html>", "not slack's"},
		{Webhook, 302, "", "302 Found"},
		{Webhook, 404, strings.Repeat("x", maxQuoted-17) + " /hook/" + token, "404"},
	} {
		url, _ := receiver(t, c.status, c.reply)
		err := Target{Kind: c.kind, URL: url}.SendTest(t.Context())
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token[:6]) {
			t.Errorf("%s answering %d %s: got %v", c.kind, c.status, c.reply, err)
		}
	}
}

func TestANetworkErrorDoesNotShowTheURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	err := Target{Kind: DingTalk, URL: server.URL + "/send?access_token=short", Secret: "SECabc"}.SendTest(t.Context())
	if err == nil || strings.Contains(err.Error(), "short") || strings.Contains(err.Error(), "sign=") {
		t.Errorf("got %v", err)
	}
}

func TestRefusedWordsAreSentAgainAsHeadlines(t *testing.T) {
	url, got := receiver(t, http.StatusOK, `{"errcode":430102,"errmsg":"含有不合适的文本"}`, accepted(DingTalk))
	if err := (Target{Kind: DingTalk, URL: url}).Send(t.Context(), []Notice{failure("rude cell")}, time.UTC); err != nil {
		t.Fatal(err)
	}
	if first, second := <-got, <-got; !strings.Contains(first.body, "rude") || !strings.Contains(second.body, `"[schedulerd] nightly failed"`) {
		t.Errorf("sent %s, then %s", first.body, second.body)
	}
}

func TestAFloodFitsTheServiceAndKeepsTheUrgentNews(t *testing.T) {
	var flood []Notice
	for i := range 199 {
		flood = append(flood, Notice{Event: Completed, Count: 1, Schedule: fmt.Sprint("基站", i), RunID: 1})
	}
	flood = append(flood, failure("source hw4g: "+strings.Repeat("东", 2000)))
	text := decode[struct{ Text robotText }](t, sendOne(t, Target{Kind: WeCom, Lang: "zh"}, flood...).body).Text.Content
	shown := strings.Count(text, "已完成")
	if len(text) > weComLimit || !strings.Contains(text, "nightly 运行失败") || !strings.Contains(text, "source hw4g") ||
		!strings.Contains(text, fmt.Sprintf("另有 %d 条", 199-shown)) || strings.ContainsRune(text, '\ufffd') {
		t.Errorf("%d bytes: %s", len(text), text)
	}
}

func TestAMessageSaysWhatWhenWhyAndWhere(t *testing.T) {
	late := failure("waiting for hw4g")
	late.Event, late.State, late.Count = Overdue, "running", 3
	m := Target{ConsoleURL: "https://ops.example.com/cron/"}.compose([]Notice{
		{Event: Recovered, Schedule: "rollup"},
		late,
		{Event: TaskFinished, Message: "no good rows", Task: &Task{ID: "t1", UserID: "u1", BusinessType: "products", Status: "fail"}},
	}, shanghai())
	want := `[schedulerd] rollup is valid again
https://ops.example.com/cron/

nightly is overdue: still running (3 times)
Run 7, due 2027-01-02 03:00:00 +08:00
waiting for hw4g
https://ops.example.com/cron/runs/7

File task t1 (products, for u1) failed
no good rows
https://ops.example.com/cron/tasks`
	if diff := cmp.Diff(want, m.text(slackLimit, asIs)); diff != "" {
		t.Error(diff)
	}
}
