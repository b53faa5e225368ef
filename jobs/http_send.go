package jobs

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
)

// send makes the call once, and reads the reply to its end so that a cut one fails.
func (r Request) send(request *http.Request) (status int, reply []byte, err error) {
	client, err := r.client()
	if err != nil {
		return 0, nil, err
	}
	response, err := client.Do(request) //nolint:gosec // the config names the address, never a schedule row
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, failure.Err // without the URL
	} else if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if reply, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); err == nil {
		_, err = io.Copy(io.Discard, response.Body)
	}
	if err != nil {
		return 0, nil, fmt.Errorf("reading the reply: %w", err)
	}
	return response.StatusCode, reply, nil
}

// client reuses no connection, because net/http sends a GET again when a reused one drops.
// It follows no redirect, because one to a login page would pass for success.
func (r Request) client() (*http.Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if r.CAFile != "" {
		pem, err := os.ReadFile(r.CAFile)
		if err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("ca_file: %s holds no PEM certificate", r.CAFile)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: stay}, nil
}
