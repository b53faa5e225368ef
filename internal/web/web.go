// Package web serves the API, the console, the health checks and the metrics over HTTP.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"time"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/web/auth"
)

// stopWithin is how long requests in flight may go on once the server is told to stop.
const stopWithin = 5 * time.Second

// Options are what a Server is made of.
type Options struct {
	Settings Settings
	StateDir string // holds admin.token
	Ops      *ops.Service
	Store    *store.Store
	Metrics  http.Handler
	Stopping <-chan struct{} // closed when the node starts to drain, which fails /readyz
	Version  string
	Log      *slog.Logger
}

// Server is the HTTP side of one node.
type Server struct {
	options     Options
	listener    net.Listener
	handler     http.Handler
	gate        *auth.Gate
	certificate atomic.Pointer[tls.Certificate]
}

// Listen binds the address of the settings, which must not be empty. Requests wait until Serve.
func Listen(ctx context.Context, o Options) (*Server, error) {
	proxies, err := o.Settings.proxies()
	if err != nil {
		return nil, err
	}
	s := &Server{options: o, gate: auth.New(auth.Options{Store: o.Store, Prefix: o.Settings.prefix(), Proxies: proxies, Log: o.Log})}
	if err := s.Reload(o.Settings); err != nil {
		return nil, err
	}
	if s.handler, err = s.routes(); err != nil {
		return nil, err
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", o.Settings.Address()); err != nil {
		return nil, fmt.Errorf("%w; set `listen` in the config to another address, or to \"\" for none", err)
	}
	return s, nil
}

// Reload takes new tokens and reads the certificate again; if it fails, it changes neither.
// The other settings hold until a restart.
func (s *Server) Reload(settings Settings) error {
	tokens := settings.Tokens
	if len(tokens) == 0 {
		admin, err := auth.AdminToken(s.options.StateDir)
		if err != nil {
			return err
		}
		tokens = []auth.Token{admin}
		s.options.Log.Info("the config has no tokens; log in with the one in this file", "file", filepath.Join(s.options.StateDir, auth.AdminTokenFile))
	}
	if files := settings.TLS; files.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(files.CertFile, files.KeyFile)
		if err != nil {
			return fmt.Errorf("tls: %w", err)
		}
		s.certificate.Store(&certificate)
	}
	s.gate.SetTokens(tokens)
	return nil
}

func (s *Server) secure() bool { return s.options.Settings.TLS.CertFile != "" }

// URL is the console's address, with no slash at the end.
func (s *Server) URL() string {
	scheme := "http://"
	if s.secure() {
		scheme = "https://"
	}
	return scheme + s.listener.Addr().String() + s.options.Settings.prefix()
}

// Close releases the address of a server that will not be served.
func (s *Server) Close() error { return s.listener.Close() }

// Serve answers requests until ctx ends, and then gives those in flight a few seconds.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           s.handler,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
		TLSConfig: &tls.Config{
			MinVersion:     tls.VersionTLS12,
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil },
		},
	}
	ended := make(chan error, 1)
	go func() {
		if s.secure() {
			ended <- server.ServeTLS(s.listener, "", "")
		} else {
			ended <- server.Serve(s.listener)
		}
	}()
	select {
	case err := <-ended:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
	defer cancel()
	err := server.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		err = server.Close()
	}
	return err
}
