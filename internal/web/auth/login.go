package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"
	"time"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/store"
)

const (
	cookieName = "schedulerd_login"
	loginLife  = 7 * 24 * time.Hour
)

// Login trades a token for a cookie. It fails with ErrBadToken or ErrTooManyAttempts.
func (g *Gate) Login(w http.ResponseWriter, r *http.Request, secret string) (ops.Actor, error) {
	token, err := g.check(r, secret)
	if err != nil {
		return ops.Actor{}, err
	}
	value, now := rand.Text(), g.now()
	login := store.Login{ID: loginID(value), Name: token.Name, Proof: proof(token, value), ExpiresAt: now.Add(loginLife)}
	if err := g.store.AddLogin(r.Context(), login, now); err != nil {
		return ops.Actor{}, err
	}
	g.setCookie(w, r, value, int(loginLife.Seconds()))
	return token.actor(ops.ViaConsole), nil
}

// Logout ends r's login, on every node.
func (g *Gate) Logout(w http.ResponseWriter, r *http.Request) error {
	for _, cookie := range r.CookiesNamed(cookieName) {
		if err := g.store.RemoveLogin(r.Context(), loginID(cookie.Value)); err != nil {
			return err
		}
	}
	g.setCookie(w, r, "", -1)
	return nil
}

func (g *Gate) loggedIn(r *http.Request) (ops.Actor, error) {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ops.Actor{}, ErrAnonymous
	}
	login, err := g.store.GetLogin(r.Context(), loginID(cookie.Value), g.now())
	if errors.Is(err, store.ErrNotFound) {
		return ops.Actor{}, ErrAnonymous
	} else if err != nil {
		return ops.Actor{}, err
	}
	for _, token := range *g.tokens.Load() {
		if token.Name == login.Name && hmac.Equal([]byte(login.Proof), []byte(proof(token, cookie.Value))) {
			return token.actor(ops.ViaConsole), nil
		}
	}
	return ops.Actor{}, ErrAnonymous
}

func (g *Gate) setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure follows the scheme: plain HTTP is allowed.
		Name: cookieName, Value: value, Path: g.prefix + "/", MaxAge: maxAge, HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // Not strict, so that a link in an alert opens logged in.
		Secure:   r.TLS != nil || strings.EqualFold(r.Header.Get("X-Forwarded-Proto"), "https"),
	})
}

// loginID is what the database knows a cookie by, so that reading the table logs nobody in.
func loginID(cookie string) string {
	sum := sha256.Sum256([]byte(cookie))
	return hex.EncodeToString(sum[:])
}

// proof ties a login to its token: it fails once the token changes, and writing to the table cannot forge it.
func proof(token Token, cookie string) string {
	mac := hmac.New(sha256.New, []byte(token.Token))
	mac.Write([]byte(cookie))
	return hex.EncodeToString(mac.Sum(nil))
}
