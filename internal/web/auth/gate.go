// Package auth tells who sent a request, by its bearer token or its console login.
package auth

import (
	"crypto/sha256"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/store"
)

// The reasons why a request has no actor.
var (
	ErrAnonymous       = errors.New("send a token as \"Authorization: Bearer TOKEN\", or log in to the console")
	ErrBadToken        = errors.New("this token is not known")
	ErrTooManyAttempts = errors.New("too many wrong tokens from this address; try again in a few minutes")
)

// Options configure a Gate.
type Options struct {
	Store   *store.Store
	Tokens  []Token
	Prefix  string         // the path that the cookie is limited to; "" is the whole host
	Proxies []netip.Prefix // whose X-Forwarded-For is believed
	Log     *slog.Logger
}

// Gate checks tokens and keeps logins.
type Gate struct {
	store    *store.Store
	prefix   string
	proxies  []netip.Prefix
	log      *slog.Logger
	tokens   atomic.Pointer[tokenSet]
	attempts attempts
	now      func() time.Time
}

// Secrets are looked up by digest, so the time that it takes says nothing about them.
type (
	digest   = [sha256.Size]byte
	tokenSet map[digest]Token
)

// New returns a Gate.
func New(o Options) *Gate {
	g := &Gate{store: o.Store, prefix: o.Prefix, proxies: o.Proxies, log: o.Log, now: time.Now}
	if g.log == nil {
		g.log = slog.Default()
	}
	g.SetTokens(o.Tokens)
	return g
}

// SetTokens replaces the tokens. Logins follow at once: they end with their token, and take its new role.
func (g *Gate) SetTokens(tokens []Token) {
	set := make(tokenSet, len(tokens))
	for _, t := range tokens {
		set[sha256.Sum256([]byte(t.Token))] = t
	}
	g.tokens.Store(&set)
}

// Actor returns who sent r. With no good token or login the error is ErrAnonymous,
// and ErrBadToken or ErrTooManyAttempts as well where they apply.
func (g *Gate) Actor(r *http.Request) (ops.Actor, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") { // A proxy in front may use Basic for itself.
		return g.loggedIn(r)
	}
	token, err := g.check(r, secret)
	if err != nil {
		return ops.Actor{}, anonymousError{err}
	}
	return token.actor(ops.ViaAPI), nil
}

// check finds the token with this secret, within the limit on wrong guesses.
func (g *Gate) check(r *http.Request, secret string) (Token, error) {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	token, known := (*g.tokens.Load())[sum]
	from := g.client(r)
	allowed, newGuess := g.attempts.try(from, sum, known, g.now())
	if newGuess {
		g.log.WarnContext(r.Context(), "wrong token", "from", from.String())
	}
	switch {
	case !allowed:
		return Token{}, ErrTooManyAttempts
	case !known:
		return Token{}, ErrBadToken
	}
	return token, nil
}

// anonymousError is ErrAnonymous with a more exact reason.
type anonymousError struct{ reason error }

func (e anonymousError) Error() string   { return e.reason.Error() }
func (e anonymousError) Unwrap() []error { return []error{ErrAnonymous, e.reason} }
