package web

import (
	"io"
	"mime"
	"net/http"
	"time"

	"example.com/schedulerd/internal/web/api"
)

const (
	contentPolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; " +
		"frame-ancestors 'none'; base-uri 'none'; form-action 'self'"

	// maxSilence is how long a peer may send or take nothing. It bounds each read and write, not
	// their sum, so that a large file can take as long as its link needs.
	maxSilence = time.Minute
)

// guard applies what holds for every route: browser policies, and limits on size and patience.
func guard(next http.Handler, maxUpload func() int64, silence time.Duration) http.Handler {
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		api.WriteProblem(w, http.StatusForbidden,
			"refused a request made by another site's page; if this is not one, make the proxy pass the Host header on")
	}))
	next = sameOrigin.Handler(next)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")

		control := http.NewResponseController(w)
		if r.ContentLength != 0 {
			limit := int64(api.MaxBody)
			if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "multipart/form-data" {
				limit += maxUpload()
			}
			body := &patientBody{ReadCloser: http.MaxBytesReader(w, r.Body, limit), control: control, silence: silence}
			body.extend() // The server itself reads what the handler leaves.
			r = r.Clone(r.Context())
			r.Body = body
		}
		next.ServeHTTP(patientWriter{w, control, silence}, r)
	})
}

type patientBody struct {
	io.ReadCloser
	control *http.ResponseController
	silence time.Duration
	ended   bool
}

func (b *patientBody) Read(p []byte) (int, error) {
	if !b.ended { // After the body, a deadline would cancel the request's context.
		b.extend()
	}
	n, err := b.ReadCloser.Read(p)
	b.ended = err != nil
	return n, err
}

func (b *patientBody) extend() {
	_ = b.control.SetReadDeadline(time.Now().Add(b.silence)) // If the connection is gone, the read says so.
}

type patientWriter struct {
	http.ResponseWriter
	control *http.ResponseController
	silence time.Duration
}

func (w patientWriter) Write(p []byte) (int, error) {
	_ = w.control.SetWriteDeadline(time.Now().Add(w.silence)) // If the connection is gone, the write says so.
	return w.ResponseWriter.Write(p)
}

func (w patientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
