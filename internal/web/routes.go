package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/schedulerd/internal/web/api"
	"example.com/schedulerd/internal/web/console"
)

const readyWithin = 2 * time.Second

func (s *Server) routes() (http.Handler, error) {
	o, prefix := s.options, s.options.Settings.prefix()
	jsonAPI, err := api.New(api.Deps{Ops: o.Ops, Gate: s.gate, Metrics: o.Metrics, Prefix: prefix, Version: o.Version, Log: o.Log})
	if err != nil {
		return nil, err
	}
	pages, err := console.New(console.Deps{Ops: o.Ops, Gate: s.gate, Prefix: prefix, Log: o.Log})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle(prefix+"/", http.StripPrefix(prefix, pages))
	// Probes and scrapers come straight to the node, so these answer with the prefix or without.
	for _, base := range []string{"", prefix} {
		mux.HandleFunc("GET "+base+"/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
		mux.HandleFunc("GET "+base+"/readyz", s.ready)
		mux.Handle("GET "+base+"/metrics", http.StripPrefix(base, jsonAPI))
		if prefix == "" {
			break
		}
	}
	mux.Handle(prefix+"/api/", http.StripPrefix(prefix, jsonAPI))
	if prefix != "" {
		mux.Handle("GET /{$}", http.RedirectHandler(prefix+"/", http.StatusFound))
	}
	return guard(mux, o.Ops.MaxUpload, maxSilence), nil
}

// ready tells a load balancer whether to send requests here. It needs no token, so it gives no detail.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	select {
	case <-s.options.Stopping:
		http.Error(w, "stopping", http.StatusServiceUnavailable)
		return
	default:
	}
	ctx, cancel := context.WithTimeout(r.Context(), readyWithin)
	defer cancel()
	if s.options.Store.DB().PingContext(ctx) != nil {
		http.Error(w, "the database cannot be reached", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
