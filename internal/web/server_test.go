package web_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/internal/web"
)

func (s *site) logIn(who string) *http.Cookie {
	a := s.want(s.send("", "POST /login", "token="+who+secretSuffix, "Content-Type", "application/x-www-form-urlencoded"), 303)
	cookie, err := http.ParseSetCookie(a.header.Get("Set-Cookie"))
	must(s.T, err)
	return cookie
}

func TestWithNoTokensOnlyTheAdminTokenFileOpensTheAPI(t *testing.T) {
	s := startSQLiteSite(t, "")
	s.want(s.send("", "GET /healthz", ""), 200)
	s.want(s.send("", "GET /readyz", ""), 200)
	s.want(s.send("", "GET /api/v1/me", "", "Authorization", "Bearer "), 401)
	text, err := os.ReadFile(filepath.Join(s.dir, "state", "admin.token"))
	must(t, err)
	admin := []string{"Authorization", "bearer " + strings.TrimSpace(string(text))}
	s.want(s.send("", "GET /api/v1/me", "", admin...), 200, `"role":"admin"`)

	settings, err := os.ReadFile(filepath.Join(s.dir, "schedulerd.yaml"))
	must(t, err)
	s.write("schedulerd.yaml", string(settings)+tokens)
	s.reload <- syscall.SIGHUP
	testbed.Eventually(t, "the new tokens", func() bool { return s.send("alice", "GET /api/v1/me", "").status == 200 })
	s.want(s.send("", "GET /api/v1/me", "", admin...), 401)
}

func TestALoginCannotBeUsedByAnotherSitesPage(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	cookie := s.logIn("admin")
	create := func(name, header, value string) answer {
		return s.send("", "POST /api/v1/schedules", `{"name": "`+name+`", "cron": "@yearly", "job_key": "noop"}`,
			"Cookie", cookie.Name+"="+cookie.Value, header, value)
	}
	s.want(create("a", "Sec-Fetch-Site", "cross-site"), 403)
	s.want(create("a", "Sec-Fetch-Site", "same-site"), 403)
	s.want(create("a", "Origin", "http://other.example"), 403)
	made := s.want(create("a", "Origin", s.url), 201)
	if policy := made.header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") ||
		made.header.Get("X-Content-Type-Options") != "nosniff" || made.header.Get("Cache-Control") != "no-store" {
		t.Errorf("got %v", made.header)
	}
	s.want(s.send("admin", "GET /api/v1/audit", ""), 200, `"actor":"root","via":"console","action":"schedule.create"`)
}

func TestGuessingTokensEndsIn429(t *testing.T) {
	s := startSQLiteSite(t, tokens)
	for i := range 10 {
		s.want(s.send(fmt.Sprint("guess", i), "GET /api/v1/me", "", "X-Forwarded-For", fmt.Sprint("192.0.2.", i)), 401)
	}
	s.want(s.send("admin", "GET /api/v1/me", ""), 429)
	s.want(s.send("", "GET /healthz", ""), 200)
}

// selfSigned writes a certificate for loopback, and returns a pool that trusts it.
func selfSigned(t *testing.T, dir string) *x509.CertPool {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	must(t, os.WriteFile(filepath.Join(dir, "cert.pem"), certificatePEM, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(certificatePEM)
	return pool
}

func TestItServesTLSUnderAPrefixAndTakesARenewedCertificate(t *testing.T) {
	dir := t.TempDir()
	trusted := selfSigned(t, dir)
	s := startSQLiteSite(t, tokens+fmt.Sprintf("path_prefix: /ops/sched/\ntls: {cert_file: %s/cert.pem, key_file: %[1]s/key.pem}", dir))
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, MinVersion: tls.VersionTLS12}, ForceAttemptHTTP2: true}
	if cookie := s.logIn("admin"); !cookie.Secure || cookie.Path != "/ops/sched/" {
		t.Errorf("got %v", cookie)
	}
	s.want(s.send("viewer", "GET /api/docs", ""), 200, `src="/ops/sched/api/docs/try.js"`, `data-path="/ops/sched/api/v1/jobs"`)
	s.want(s.send("viewer", "GET /metrics", ""), 200)
	for want, a := range map[string]answer{
		"/ops/sched/api/v1/file-tasks/t":  s.upload("alice", "task_id=t", "business_type=products", "file=sku\na\n"),
		"/ops/sched/login?next=/api/docs": s.send("", "GET /api/docs", "", "Accept", "text/html"),
	} {
		if got := a.header.Get("Location"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	s.url = strings.TrimSuffix(s.url, "/ops/sched")
	s.want(s.send("", "GET /readyz", ""), 200)
	s.want(s.send("", "GET /metrics", ""), 401)
	s.want(s.send("admin", "GET /api/v1/me", ""), 404)
	s.want(s.send("", "GET /", ""), 302, "/ops/sched/")

	renewed := tls.Dialer{Config: &tls.Config{RootCAs: selfSigned(t, dir), MinVersion: tls.VersionTLS12}}
	s.reload <- syscall.SIGHUP
	testbed.Eventually(t, "the renewed certificate", func() bool {
		conn, err := renewed.DialContext(t.Context(), "tcp", strings.TrimPrefix(s.url, "https://"))
		return err == nil && conn.Close() == nil
	})
}

func TestADatabaseOutageFailsReadinessAndShowsNoDetail(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.MariaDB)
	proxy := testbed.NewProxy(t, database.Addr)
	s := startSite(t, database.Via(proxy.Addr), tokens)
	for _, route := range []string{"GET /api/v1/schedules/%FF", "GET /api/v1/file-tasks/%FF"} {
		s.want(s.send("admin", route, ""), 404)
	}
	proxy.Refuse(true)
	s.want(s.send("", "GET /healthz", ""), 200)
	s.want(s.send("", "GET /readyz", ""), 503)
	s.want(s.send("viewer", "GET /metrics", ""), 200, "schedulerd_database_up 0", "schedulerd_build_info")
	s.want(s.send("viewer", "GET /api/v1/schedules", ""), 500, `"detail":"the request failed on the server; its log says why"`)
	proxy.Refuse(false)
	testbed.Eventually(t, "readiness", func() bool { return s.send("", "GET /readyz", "").status == 200 })
}

func TestAStoppingNodeIsNotReadyAndStillAnswers(t *testing.T) {
	s := startSQLiteSite(t, tokens+"shutdown_grace: 1h")
	s.want(s.send("admin", "POST /api/v1/schedules", `{"name": "x", "cron": "@yearly", "job_key": "noop", "params": {"seconds": 3600}}`), 201)
	s.want(s.send("admin", "POST /api/v1/schedules/x/run", ""), 202)
	s.awaitRun("1", "running")
	s.stop()
	s.want(s.send("", "GET /readyz", ""), 503, "stopping")
	s.want(s.send("viewer", "GET /api/v1/instances/1", ""), 200, `"state":"running"`)
}

func TestBadSettingsNameTheirKey(t *testing.T) {
	for want, settings := range map[string]web.Settings{
		`listen: "8080"`:       {Listen: new("8080")},
		`listen: ":99999"`:     {Listen: new(":99999")},
		"tls:":                 {TLS: web.TLS{CertFile: "cert.pem"}},
		`path_prefix: "ops"`:   {PathPrefix: "ops"},
		`path_prefix: "/{x}"`:  {PathPrefix: "/{x}"},
		`path_prefix: "/a/.."`: {PathPrefix: "/a/.."},
		"trusted_proxies[2]":   {TrustedProxies: []string{"::1", "10.0.0.0/8", "proxy"}},
	} {
		if err := settings.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
