package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"example.com/schedulerd/internal/ops"
)

// A route describes one operation of the API.
type route struct {
	id      string
	pattern string // "GET /schedules", below basePath
	tag     string
	right   ops.Right
	summary string
	about   string
	status  int  // of success, if not the usual
	streams bool // moves a file, for as long as that takes
}

// The inputs and outputs that many routes share.
type (
	none          struct{}
	body[T any]   struct{ Body T }
	listOf[T any] struct {
		Items []T `json:"items" nullable:"false"`
	}
)

func list[T any](items []T, err error) (listOf[T], error) {
	if items == nil {
		items = []T{}
	}
	return listOf[T]{items}, err
}

// reply adds a route that answers with fn's value as JSON.
func reply[I, O any](h *handlers, r route, fn func(context.Context, ops.Actor, *I) (O, error)) {
	register(h, r, func(ctx context.Context, a ops.Actor, in *I) (*body[O], error) {
		value, err := fn(ctx, a, in)
		return &body[O]{value}, err
	})
}

// perform adds a route that answers 204.
func perform[I any](h *handlers, r route, fn func(context.Context, ops.Actor, *I) error) {
	register(h, r, func(ctx context.Context, a ops.Actor, in *I) (*none, error) { return &none{}, fn(ctx, a, in) })
}

// register adds a route, and returns its description for what types cannot say.
func register[I, O any](h *handlers, r route, fn func(context.Context, ops.Actor, *I) (*O, error)) *huma.Operation {
	method, path, _ := strings.Cut(r.pattern, " ")
	var roles []string
	for _, role := range r.right.Roles() {
		roles = append(roles, string(role))
	}
	op := huma.Operation{
		OperationID: r.id, Method: method, Path: basePath + path, Tags: []string{r.tag},
		Summary: r.summary, Description: r.about, DefaultStatus: r.status,
		Security:     []map[string][]string{{"token": roles}},
		MaxBodyBytes: MaxBody,
		// The operation checks the role too. Here it comes before the body is read.
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
			if request, w := humago.Unwrap(ctx); h.allow(w, request, r.right) {
				next(ctx)
			}
		}},
	}
	huma.Register(h.api, op, func(ctx context.Context, in *I) (*O, error) {
		if !r.streams {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, answerWithin)
			defer cancel()
		}
		out, err := fn(ctx, actorOf(ctx), in)
		if err == nil {
			return out, nil
		}
		if _, worded := errors.AsType[huma.StatusError](err); worded {
			return nil, err
		}
		problem := h.problem(ctx, err)
		if problem.Status == http.StatusTooManyRequests {
			return nil, huma.ErrorWithHeaders(problem, http.Header{"Retry-After": {"30"}})
		}
		return nil, problem
	})
	return operations(h.api.OpenAPI().Paths[op.Path])[method]
}

// operations lists a path's operations by method.
func operations(path *huma.PathItem) map[string]*huma.Operation {
	return map[string]*huma.Operation{
		http.MethodGet: path.Get, http.MethodPost: path.Post, http.MethodPut: path.Put,
		http.MethodPatch: path.Patch, http.MethodDelete: path.Delete,
	}
}
