// Package api maps the JSON API's routes onto operations, and describes them in OpenAPI.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/web/auth"
)

const (
	// MaxBody bounds a request's body, apart from an uploaded file.
	MaxBody = 1 << 20

	basePath = "/api/v1"

	// answerWithin keeps requests from piling up behind a database that hangs.
	answerWithin = 30 * time.Second
)

// Deps are what the API is made of.
type Deps struct {
	Ops     *ops.Service
	Gate    *auth.Gate
	Metrics http.Handler
	Prefix  string // the path under which the server is reached, for links
	Version string
	Log     *slog.Logger
}

type handlers struct {
	Deps
	api huma.API
}

// New returns the handler of /api/ and /metrics. It expects Prefix to have been stripped.
func New(deps Deps) (http.Handler, error) {
	mux := http.NewServeMux()
	h := &handlers{Deps: deps, api: humago.New(mux, config(deps))}
	h.taskRoutes()
	h.scheduleRoutes()
	h.runRoutes()
	h.sourceRoutes()
	h.calendarRoutes()
	h.overviewRoutes()
	if err := h.pageRoutes(mux); err != nil {
		return nil, err
	}
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if h.allow(w, r, ops.Read) {
			h.Metrics.ServeHTTP(w, r)
		}
	})
	mux.HandleFunc(basePath+"/", func(w http.ResponseWriter, r *http.Request) {
		WriteProblem(w, http.StatusNotFound, "the API has no "+r.Method+" at this path; "+h.Prefix+pagePath+" lists its routes")
	})
	return h.authenticate(mux), nil
}

func config(deps Deps) huma.Config {
	c := huma.DefaultConfig("schedulerd", deps.Version)
	c.Servers = []*huma.Server{{URL: deps.Prefix + "/"}}
	c.OpenAPIPath = "/api/openapi"
	c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", nil // Its page loads from a CDN.
	c.RejectUnknownQueryParameters = true                  // A misspelt filter must not return everything.
	c.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		return strings.ReplaceAll(huma.DefaultSchemaNamer(t, hint), "View", "")
	})
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	return c
}

type actorKey struct{}

func actorOf(ctx context.Context) ops.Actor {
	actor, _ := ctx.Value(actorKey{}).(ops.Actor)
	return actor
}

// authenticate stands before the router, so that a route cannot be added without it.
func (h *handlers) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		actor, err := h.Gate.Actor(r)
		switch {
		case err == nil:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), actorKey{}, actor)))
		case errors.Is(err, auth.ErrTooManyAttempts):
			w.Header().Set("Retry-After", strconv.Itoa(int(auth.GuessWindow.Seconds())))
			WriteProblem(w, http.StatusTooManyRequests, err.Error())
		case !errors.Is(err, auth.ErrAnonymous):
			h.fail(w, r, err)
		case r.URL.Path == pagePath && strings.Contains(r.Header.Get("Accept"), "text/html"):
			http.Redirect(w, r, h.Prefix+"/login?next="+pagePath, http.StatusSeeOther)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			WriteProblem(w, http.StatusUnauthorized, err.Error())
		}
	})
}

// allow answers 403 unless r's actor holds the right.
func (h *handlers) allow(w http.ResponseWriter, r *http.Request, right ops.Right) bool {
	err := actorOf(r.Context()).Need(right)
	if err != nil {
		h.fail(w, r, err)
	}
	return err == nil
}

// problem words err for the caller. What is not the caller's fault goes to the log instead.
func (h *handlers) problem(ctx context.Context, err error) *huma.ErrorModel {
	status, detail := ops.Status(err), err.Error()
	if status >= http.StatusInternalServerError {
		detail = "the request failed on the server; its log says why"
		if !errors.Is(ctx.Err(), context.Canceled) {
			h.Log.ErrorContext(ctx, "API request failed", "actor", actorOf(ctx).Name, "error", err)
		}
	}
	return &huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}
}

func (h *handlers) fail(w http.ResponseWriter, r *http.Request, err error) {
	p := h.problem(r.Context(), err)
	WriteProblem(w, p.Status, p.Detail)
}

// WriteProblem answers with an error in the API's form.
func WriteProblem(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}) // The caller has gone.
}
