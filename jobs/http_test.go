package jobs_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/jobs"
	"example.com/schedulerd/registry/registrytest"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func runRequest(t *testing.T, r jobs.Request) registrytest.Result {
	return registrytest.Run(t, configured(t, "http", jobs.Settings{Requests: map[string]jobs.Request{"x": r}}, nil), entryX())
}

func TestRequestCarriesItsDatesAndTheRunsFacts(t *testing.T) {
	seen := make(chan string, 1)
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen <- strings.Join([]string{
			r.Method, r.Host, r.FormValue("at"), r.FormValue("city"), string(body),
			r.Header.Get("Content-Type"), r.Header.Get("Schedulerd-Scheduled-At"),
		}, "|")
	})
	got := runRequest(t, jobs.Request{
		URL: address + "/warm?at={date:yyyy-MM-dd HH:mm}&city=武汉", Body: `{"day": "{date-1d:yyyyMMdd}"}`, Headers: map[string]string{"Host": "app"},
	})
	if got.Err != nil || got.Message != "POST "+address+": 200 OK" {
		t.Fatalf("got %+v", got)
	}
	if got, want := <-seen, `POST|app|2027-03-01 02:30|武汉|{"day": "20270228"}|application/json|2027-03-01T02:30:00+08:00`; got != want {
		t.Errorf("the server saw %s", got)
	}
}

func TestRequestFailsUnlessTheReplyIsTheExpectedOne(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/down":
			http.Error(w, "no database", http.StatusServiceUnavailable)
		case "/moved":
			http.Redirect(w, r, "/login", http.StatusFound)
		case "/cut":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "half")
		case "/long":
			fmt.Fprint(w, strings.Repeat(" ", 1<<20-1), "ok")
		case "/silent":
			<-r.Context().Done()
		default:
			fmt.Fprint(w, `{"code":500}`)
		}
	})
	for want, request := range map[string]jobs.Request{
		"503 Service Unavailable: no database":   {URL: address + "/down"},
		"redirects are not followed":             {URL: address + "/moved"},
		"reading the reply":                      {URL: address + "/cut"},
		"no whole reply within 50ms":             {URL: address + "/silent", Timeout: 50 * time.Millisecond},
		`but the reply lacks "ok": {"code":500}`: {URL: address, ExpectBody: "ok"},
		`but the reply lacks "ok": o`:            {URL: address + "/long", ExpectBody: "ok"},
		"200 OK":                                 {URL: address, ExpectStatus: []int{204}},
	} {
		wantFailure(t, runRequest(t, request).Err, want)
	}
	if got := runRequest(t, jobs.Request{URL: address + "/down", ExpectStatus: []int{503}, ExpectBody: "database"}); got.Err != nil {
		t.Error(got.Err)
	}
}

func TestRequestNeverShowsItsSecrets(t *testing.T) {
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		http.Error(w, fmt.Sprintln(r.URL, r.Header.Get("X-Api-Key"), password, string(body)), http.StatusNotFound)
	})
	hangUp := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	for _, address := range []string{echo, hangUp} {
		got := runRequest(t, jobs.Request{
			URL:     strings.Replace(address, "//", "//u:hunter1@", 1) + "/hook/hunter2?access_token=hunter3",
			Headers: map[string]string{"X-Api-Key": "hunter4"}, Body: `{"password": "hunter5"}`,
		})
		if shown := fmt.Sprintf("%+v", got); got.Err == nil || strings.Contains(shown, "hunter") {
			t.Errorf("got %s", shown)
		}
	}
}

func TestRequestChecksTheCertificate(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	wantFailure(t, runRequest(t, jobs.Request{URL: server.URL}).Err, "certificate")

	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := runRequest(t, jobs.Request{URL: server.URL, CAFile: ca}).Err; err != nil {
		t.Error(err)
	}
}
