// Package console is the web console: server-rendered pages over the operations in ops.
//
// Each page is a Go file and a template of the same name. Every page works without its script,
// which only refreshes what is live, previews a cron and shows an upload's progress.
package console

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"time"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/web/auth"
)

//go:embed templates static locales
var files embed.FS

// patience is how long a page waits for a stalled database before it says so.
const patience = 20 * time.Second

// Deps are what the console runs on.
type Deps struct {
	Ops  *ops.Service
	Gate *auth.Gate
	// Prefix starts every link. Requests arrive with it already stripped.
	Prefix string
	Log    *slog.Logger
}

type console struct {
	Deps
	assetVersion string
	templates    map[string]map[string]*template.Template // by language, then page
}

// New returns the console's handler.
func New(deps Deps) (http.Handler, error) {
	c := &console{Deps: deps}
	var err error
	if c.assetVersion, err = assetVersion(); err != nil {
		return nil, err
	}
	if c.templates, err = c.parseTemplates(); err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{file}", serveAsset)
	for pattern, page := range map[string]handler{
		"GET /login":        (*visit).loginPage,
		"POST /login":       (*visit).login,
		"POST /logout":      (*visit).logout,
		"POST /preferences": (*visit).setPreferences,
	} {
		mux.Handle(pattern, c.serve(page))
	}
	// Names go in the query, where a slash or a dot in one survives every proxy.
	for pattern, page := range map[string]handler{
		"GET /{$}":                   (*visit).overview,
		"GET /schedules":             (*visit).schedules,
		"GET /schedule":              (*visit).schedule,
		"GET /schedule/edit":         (*visit).editSchedule,
		"POST /schedule/edit":        (*visit).saveSchedule,
		"GET /schedule/preview":      (*visit).previewFires,
		"POST /schedule/run":         (*visit).runSchedule,
		"POST /schedule/enable":      (*visit).enableSchedule,
		"POST /schedule/delete":      (*visit).deleteSchedule,
		"GET /runs":                  (*visit).history,
		"GET /runs/{id}":             (*visit).run,
		"GET /runs/{id}/log":         (*visit).runLog,
		"GET /runs/{id}/rejects.csv": (*visit).downloadRejects,
		"POST /runs/{id}/cancel":     (*visit).cancelRun,
		"GET /feeds":                 (*visit).feeds,
		"GET /source":                (*visit).source,
		"POST /source/run":           (*visit).runSource,
		"GET /tasks":                 (*visit).tasks,
		"POST /tasks":                (*visit).submitTask,
		"GET /tasks/result":          (*visit).downloadResult,
		"GET /tasks/template":        (*visit).downloadTemplate,
		"POST /tasks/cancel":         (*visit).cancelTask,
		"GET /nodes":                 (*visit).nodes,
		"GET /changes":               (*visit).changes,
		"/":                          (*visit).noPage,
	} {
		mux.Handle(pattern, c.serve(loggedIn(page)))
	}
	return mux, nil
}

// A handler answers a visit, or returns an error before it has written anything.
type handler func(*visit) error

func (c *console) serve(page handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		v := &visit{console: c, w: w, r: r, ctx: ctx, query: r.URL.Query(), preferences: preferencesOf(r)}
		if err := page(v); err != nil {
			v.fail(err)
		}
	}
}

func loggedIn(page handler) handler {
	return func(v *visit) (err error) {
		v.actor, err = v.Gate.Actor(v.r)
		if errors.Is(err, auth.ErrAnonymous) {
			return v.redirect("/login", "next", v.here())
		} else if err != nil {
			return err
		}
		return page(v)
	}
}
