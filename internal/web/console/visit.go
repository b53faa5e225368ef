package console

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"example.com/schedulerd/internal/ops"
)

// A visit is one request, and the means to answer it.
type visit struct {
	*console
	preferences
	w     http.ResponseWriter
	r     *http.Request
	ctx   context.Context
	query url.Values
	actor ops.Actor
}

// takeTime lifts the limit on a visit, for one that moves a file.
func (v *visit) takeTime() { v.ctx = v.r.Context() }

// frame is what every template is given: the page's own data, and what goes around it.
type frame struct {
	preferences
	Section string // the menu entry to mark
	Here    string
	Notice  string // the id of a message that confirms the last action
	Actor   ops.Actor
	Can     rights
	Page    any
}

// rights say which controls to show. ops checks each again.
type rights struct{ Read, Inspect, Change, UseTasks, AnyOwner bool }

// Menu lists the sections that the actor may open. The overview is "".
func (f frame) Menu() []string {
	var sections []string
	add := func(allowed bool, names ...string) {
		if allowed {
			sections = append(sections, names...)
		}
	}
	add(f.Can.Read, "", "schedules", "runs", "feeds")
	add(f.Can.UseTasks, "tasks")
	add(f.Can.Read, "nodes")
	add(f.Can.Inspect, "changes")
	return sections
}

func (v *visit) render(page string, data any) error {
	return v.renderPart(http.StatusOK, page, "layout", data)
}

// renderPart sends nothing unless the whole template succeeds.
func (v *visit) renderPart(status int, page, part string, data any) error {
	a := v.actor
	f := frame{
		preferences: v.preferences, Section: sectionOf(v.r.URL.Path), Here: v.here(), Actor: a, Page: data,
		Can: rights{a.Can(ops.Read), a.Can(ops.Inspect), a.Can(ops.Change), a.Can(ops.UseTasks), a.Can(ops.AnyOwner)},
	}
	switch done := v.query.Get("done"); done {
	case "saved", "deleted", "queued":
		f.Notice = "done." + done
	}
	var out bytes.Buffer
	if err := v.templates[v.Lang][page].ExecuteTemplate(&out, part, f); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = out.WriteTo(v.w) // the reader has gone
	return nil
}

func sectionOf(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch first {
	case "schedule":
		return "schedules"
	case "source":
		return "feeds"
	default:
		return first
	}
}

// here is the page to come back to, without the prefix.
func (v *visit) here() string {
	if v.r.Method != http.MethodGet {
		return "/"
	}
	here, query := *v.r.URL, v.r.URL.Query()
	query.Del("done")
	here.RawQuery = query.Encode()
	return here.RequestURI()
}

// link is a path with a query made of name and value pairs. Empty values are left out.
func (c *console) link(path string, pairs ...any) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if value := fmt.Sprint(pairs[i+1]); value != "" {
			query.Set(fmt.Sprint(pairs[i]), value)
		}
	}
	if len(query) == 0 {
		return c.Prefix + path
	}
	return c.Prefix + path + "?" + query.Encode()
}

func (v *visit) redirect(path string, pairs ...any) error {
	v.w.Header().Set("Location", v.link(path, pairs...))
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// goBack returns to the page that the form's "next" names, if it is one of ours.
func (v *visit) goBack() error { return v.redirect(localPath(v.r.FormValue("next"))) }

func localPath(path string) string {
	unsafe := func(r rune) bool { return r <= ' ' || r == '\\' } // browsers drop the one, and read the other as a slash
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, unsafe) {
		return "/"
	}
	return path
}

// cursor reads an id from the query. Anything else is the start of the list.
func (v *visit) cursor(name string) int64 {
	id, _ := strconv.ParseInt(v.query.Get(name), 10, 64)
	return id
}

// A pager links to the first and the next page of a list. Either may be empty.
type pager struct{ First, Next string }

// pagerFor keeps the list's filters, and sets the query's cursor to next.
func pagerFor[C comparable](v *visit, cursor string, next C) pager {
	var p pager
	query := v.r.URL.Query()
	query.Del("done")
	if query.Has(cursor) {
		query.Del(cursor)
		p.First = v.link(v.r.URL.Path) + "?" + query.Encode()
	}
	if end := *new(C); next != end {
		query.Set(cursor, fmt.Sprint(next))
		p.Next = v.link(v.r.URL.Path) + "?" + query.Encode()
	}
	return p
}

// timeOf reads a time that a form gave: RFC 3339, or a browser's date or time in the config's zone.
func (v *visit) timeOf(field string) (time.Time, error) {
	text := v.r.FormValue(field)
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, v.Ops.Zone()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, formError(fmt.Sprintf("%s: %q is not a time like 2027-03-14T09:00", field, text))
}

// A formError is a field that could not be read.
type formError string

func (e formError) Error() string { return string(e) }
func (formError) Unwrap() error   { return ops.ErrInvalid }

// refusal tells an error that is the user's to fix from one that is the server's.
func refusal(err error) bool { return err != nil && ops.Status(err) < http.StatusInternalServerError }

func (v *visit) noPage() error {
	return v.renderPart(http.StatusNotFound, "error", "layout", errorPage{Heading: "error.not_found"})
}

type errorPage struct {
	Heading string // a message id
	Detail  string
}

func (v *visit) fail(err error) {
	status, page := ops.Status(err), errorPage{Heading: "error.refused", Detail: err.Error()}
	switch {
	case errors.Is(v.ctx.Err(), context.Canceled):
		return
	case !refusal(err):
		v.Log.Error("console request failed", "path", v.r.URL.Path, "error", err)
		page = errorPage{Heading: "error.internal"}
	case status == http.StatusNotFound:
		page.Heading = "error.not_found"
	case status == http.StatusForbidden:
		page = errorPage{Heading: "error.forbidden"}
	}
	if err := v.renderPart(status, "error", "layout", page); err != nil {
		v.Log.Error("console error page failed", "error", err)
		v.w.WriteHeader(http.StatusInternalServerError)
	}
}
