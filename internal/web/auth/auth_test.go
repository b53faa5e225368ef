package auth

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
)

func tokenOf(name string, role ops.Role) Token {
	return Token{Name: name, Token: name + "-0123456789abcdef", Role: role}
}

func gateOf(st *store.Store, tokens ...Token) *Gate {
	return New(Options{Store: st, Tokens: tokens, Prefix: "/sched", Log: slog.New(slog.DiscardHandler)})
}

func requestFrom(t *testing.T, addr string, headers ...string) *http.Request {
	r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	r.RemoteAddr = addr
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	return r
}

func bearer(t *testing.T, g *Gate, addr, secret string) error {
	_, err := g.Actor(requestFrom(t, addr, "Authorization", "Bearer "+secret))
	return err
}

func logIn(t *testing.T, g *Gate, token Token, headers ...string) (*http.Cookie, *http.Request) {
	t.Helper()
	w := httptest.NewRecorder()
	if _, err := g.Login(w, requestFrom(t, "192.0.2.1:1", headers...), token.Token+"\n"); err != nil {
		t.Fatal(err)
	}
	cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	if err != nil {
		t.Fatal(err)
	}
	return cookie, requestFrom(t, "192.0.2.1:1", "Cookie", cookie.Name+"="+cookie.Value, "Authorization", "Basic dGhlOnByb3h5")
}

func TestALoginHoldsOnEveryNodeUntilItEnds(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db, alice := database.Migrated(t), tokenOf("alice", ops.RoleAdmin)
		first := gateOf(store.New(db), alice)
		for name, end := range map[string]func(*Gate, *http.Request){
			"logging out": func(_ *Gate, r *http.Request) { _ = first.Logout(httptest.NewRecorder(), r) },
			"a week":      func(g *Gate, _ *http.Request) { g.now = func() time.Time { return time.Now().Add(loginLife) } },
			"no token":    func(g *Gate, _ *http.Request) { g.SetTokens(nil) },
			"a new secret": func(g *Gate, _ *http.Request) {
				g.SetTokens([]Token{{Name: "alice", Token: "another-0123456789", Role: ops.RoleAdmin}})
			},
		} {
			_, r := logIn(t, first, alice)
			second := gateOf(store.New(db), tokenOf("alice", ops.RoleViewer))
			if actor, err := second.Actor(r); err != nil || actor.Name != "alice" || actor.Role != ops.RoleViewer || actor.Via != ops.ViaConsole {
				t.Fatalf("got %+v, %v; want alice in her token's present role", actor, err)
			}
			end(second, r)
			if _, err := second.Actor(r); !errors.Is(err, ErrAnonymous) {
				t.Errorf("after %s: got %v", name, err)
			}
		}
	})
}

func TestTheLoginTableNeitherRevealsNorGrantsAccess(t *testing.T) {
	db := testbed.NewDatabase(t, testbed.SQLite).Migrated(t)
	alice := tokenOf("alice", ops.RoleUser)
	g := gateOf(store.New(db), alice, tokenOf("root", ops.RoleAdmin))
	cookie, r := logIn(t, g, alice)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Path != "/sched/" || cookie.Secure {
		t.Errorf("got cookie %v", cookie)
	}
	if row := testbed.Rows(t, db, "SELECT * FROM console_login")[0]; strings.Contains(row, cookie.Value) || strings.Contains(row, alice.Token) {
		t.Errorf("a secret is stored: %s", row)
	}
	testbed.Exec(t, db, "UPDATE console_login SET name = 'root'")
	if actor, err := g.Actor(r); !errors.Is(err, ErrAnonymous) {
		t.Errorf("an edited row gave %+v, %v", actor, err)
	}
	if cookie, _ := logIn(t, g, alice, "X-Forwarded-Proto", "https"); !cookie.Secure {
		t.Error("the cookie is not Secure behind a TLS proxy")
	}
}

func TestWrongTokensAreLimitedWithoutShuttingOthersOut(t *testing.T) {
	app, alice := tokenOf("app", ops.RoleService), tokenOf("alice", ops.RoleAdmin)
	g := gateOf(nil, app, alice)
	const shared = "[2001:db8::1]:1"
	for range 3 * maxGuesses {
		if err := bearer(t, g, shared, "stale"); !errors.Is(err, ErrBadToken) || !errors.Is(err, ErrAnonymous) {
			t.Fatalf("one stale token, repeated: got %v", err)
		}
	}
	if err := bearer(t, g, shared, app.Token); err != nil {
		t.Fatal(err)
	}
	for i := range maxGuesses - 1 {
		if _, err := g.Login(nil, requestFrom(t, fmt.Sprintf("[2001:db8::%d]:1", i)), fmt.Sprint("guess", i)); !errors.Is(err, ErrBadToken) {
			t.Fatalf("guess %d: got %v", i, err)
		}
	}
	for _, c := range []struct {
		what, addr, secret string
		want               error
	}{
		{"a further wrong guess", shared, "guess", ErrTooManyAttempts},
		{"a right guess", shared, alice.Token, ErrTooManyAttempts},
		{"a token that was already in use there", shared, app.Token, nil},
		{"another address", "[2001:db8:1::1]:1", alice.Token, nil},
	} {
		if err := bearer(t, g, c.addr, c.secret); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.what, err, c.want)
		}
	}
	g.now = func() time.Time { return time.Now().Add(GuessWindow) }
	if err := bearer(t, g, shared, alice.Token); err != nil {
		t.Errorf("after the window: %v", err)
	}
}

func TestTheRecordOfAttemptsIsBounded(t *testing.T) {
	var a attempts
	for addr, i := netip.MustParseAddr("10.0.0.0"), 0; i < maxClients+10; addr, i = addr.Next(), i+1 {
		a.try(addr, digest{}, false, time.Time{})
	}
	if len(a.clients) != maxClients {
		t.Errorf("got %d addresses", len(a.clients))
	}
}

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	g := New(Options{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}})
	for _, c := range [][3]string{
		{"192.0.2.1:1", "198.51.100.1", "192.0.2.1"},
		{"10.0.0.1:1", "203.0.113.9, 198.51.100.1, 10.0.0.2", "198.51.100.1"},
		{"[::ffff:10.0.0.1]:1", "198.51.100.1", "198.51.100.1"},
		{"10.0.0.1:1", "unknown", "10.0.0.1"},
	} {
		if got := g.client(requestFrom(t, c[0], "X-Forwarded-For", c[1])).String(); got != c[2] {
			t.Errorf("%s for %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestTheAdminTokenIsMadeOnceAndIsPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	first, err := AdminToken(dir)
	if err != nil || first.Role != ops.RoleAdmin {
		t.Fatalf("got %v, %v", first.Role, err)
	}
	if again, err := AdminToken(dir); err != nil || again.Token != first.Token {
		t.Errorf("the second start changed it: %v", err)
	}
	if info, err := os.Stat(filepath.Join(dir, AdminTokenFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestBadTokensAreRefusedWithoutBeingQuoted(t *testing.T) {
	good := tokenOf("sesame", ops.RoleUser)
	for want, edit := range map[string]func(*Token){
		"tokens[1].name":                 func(t *Token) { t.Name = "" },
		"tokens[1].token: must have":     func(t *Token) { t.Token = "sesame" },
		"tokens[1].token: must be":       func(t *Token) { t.Token += " 密" },
		"tokens[1].token: is the same":   func(*Token) {},
		"tokens[1].role":                 func(t *Token) { t.Role = "Admin" },
		"tokens[1].types: is empty":      func(t *Token) { t.Types = []string{} },
		"tokens[1].types: only limits a": func(t *Token) { t.Role, t.Types = ops.RoleAdmin, []string{"x"} },
	} {
		bad := good
		edit(&bad)
		if err := ValidateTokens([]Token{good, bad}); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
