package console

import (
	"net/http"
	"slices"

	"golang.org/x/text/language"
)

const (
	langCookie  = "schedulerd_lang"
	themeCookie = "schedulerd_theme"
)

// languages have a file each in locales. The first is the default.
func languages() []string { return []string{"en", "zh"} }

func themes() []string { return []string{"auto", "light", "dark"} }

// preferences are kept in the browser, so that they hold before a login too.
type preferences struct{ Lang, Theme string }

func preferencesOf(r *http.Request) preferences {
	accepted, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language")) // a bad header accepts nothing
	wanted := []string{cookieValue(r, langCookie)}
	for _, tag := range accepted {
		base, _ := tag.Base()
		wanted = append(wanted, base.String())
	}
	return preferences{Lang: firstOf(languages(), wanted...), Theme: firstOf(themes(), cookieValue(r, themeCookie))}
}

// firstOf returns the first wanted value that is on offer, or else the first on offer.
func firstOf(offered []string, wanted ...string) string {
	for _, value := range wanted {
		if slices.Contains(offered, value) {
			return value
		}
	}
	return offered[0]
}

func cookieValue(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (v *visit) setPreferences() error {
	const year = 365 * 24 * 60 * 60
	for field, name := range map[string]string{"lang": langCookie, "theme": themeCookie} {
		if value := v.r.PostFormValue(field); value != "" {
			http.SetCookie(v.w, &http.Cookie{ //nolint:gosec // not a secret, and plain HTTP is allowed
				Name: name, Value: value, Path: v.link("/"), MaxAge: year, HttpOnly: true, SameSite: http.SameSiteLaxMode,
			})
		}
	}
	return v.goBack()
}
