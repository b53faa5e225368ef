package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"example.com/schedulerd/internal/ops"
)

// Attach makes a response a download under any name. Browsers read the UTF-8 spelling
// (RFC 6266); curl -OJ and older clients read the ASCII one.
func Attach(w http.ResponseWriter, name, contentType string) {
	ascii := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || strings.ContainsRune(`"\/%;`, r) {
			return '_'
		}
		return r
	}, name)
	escaped := strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
	w.Header().Set("Content-Disposition", `attachment; filename="`+ascii+`"; filename*=UTF-8''`+escaped)
	w.Header().Set("Content-Type", contentType)
}

// ServeDownload sends a file, or the range of it that r asks for, and closes it.
func ServeDownload(w http.ResponseWriter, r *http.Request, file *ops.Download) {
	defer file.Close() //nolint:errcheck // It was only read.
	Attach(w, file.Name, file.ContentType)
	http.ServeContent(w, r, "", time.Time{}, file)
}

// download adds a route that answers with a file.
func download[I any](h *handlers, r route, fn func(context.Context, ops.Actor, *I) (*ops.Download, error)) {
	stream(h, r, "application/octet-stream", func(ctx context.Context, a ops.Actor, in *I) (http.HandlerFunc, error) {
		file, err := fn(ctx, a, in)
		return func(w http.ResponseWriter, r *http.Request) { ServeDownload(w, r, file) }, err
	})
}

// stream adds a route whose answer is written by the handler that fn returns, unless fn refuses.
func stream[I any](h *handlers, r route, contentType string, fn func(context.Context, ops.Actor, *I) (http.HandlerFunc, error)) {
	r.streams = true
	op := register(h, r, func(ctx context.Context, a ops.Actor, in *I) (*huma.StreamResponse, error) {
		serve, err := fn(ctx, a, in)
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			request, w := humago.Unwrap(ctx)
			serve(w, request)
		}}, err
	})
	op.Responses["200"] = &huma.Response{Description: "The file", Content: map[string]*huma.MediaType{
		contentType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}
}
