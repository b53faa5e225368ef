package console

import (
	"errors"
	"net/http"

	"example.com/schedulerd/internal/web/auth"
)

type loginPage struct {
	Next    string
	Problem string // a message id
}

func (v *visit) loginPage() error {
	return v.render("login", loginPage{Next: v.query.Get("next")})
}

func (v *visit) login() error {
	_, err := v.Gate.Login(v.w, v.r, v.r.PostFormValue("token"))
	next := v.r.PostFormValue("next")
	switch {
	case errors.Is(err, auth.ErrTooManyAttempts):
		return v.renderPart(http.StatusTooManyRequests, "login", "layout", loginPage{next, "login.too_many"})
	case errors.Is(err, auth.ErrBadToken):
		return v.renderPart(http.StatusUnauthorized, "login", "layout", loginPage{next, "login.wrong"})
	case err != nil:
		return err
	}
	return v.goBack()
}

func (v *visit) logout() error {
	if err := v.Gate.Logout(v.w, v.r); err != nil {
		return err
	}
	return v.redirect("/login")
}
