package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/registry"
)

// A Request is one HTTP call. URL and Body may hold dates such as {date-1d:yyyyMMdd}.
type Request struct {
	URL string `yaml:"url"`
	// Method is GET by default, or POST if there is a body.
	Method  string            `yaml:"method"`
	Headers map[string]string `yaml:"headers"`
	Body    string            `yaml:"body"`
	// Timeout bounds the whole exchange.
	Timeout time.Duration `yaml:"timeout" config:"nonzero"`
	// ExpectStatus lists the statuses that mean success. By default, any 2xx does.
	ExpectStatus []int `yaml:"expect_status"`
	// ExpectBody must occur in the reply, for a service that reports failure inside a 200.
	ExpectBody string `yaml:"expect_body"`
	// CAFile holds the PEM certificates to trust instead of the system's.
	CAFile string `yaml:"ca_file" config:"path"`
}

const (
	defaultRequestTimeout = 10 * time.Minute
	// maxReply is how much of a reply is kept, and so searched for ExpectBody.
	maxReply = 1 << 20
)

// Validate reports the first setting that is wrong. It never quotes the URL, which may hold a token.
func (r Request) Validate() error {
	for _, status := range r.ExpectStatus {
		if status < 200 || status > 599 {
			return fmt.Errorf("expect_status: %d is not a status from 200 to 599", status)
		}
	}
	if r.Timeout < 0 {
		return errors.New("timeout: cannot be negative")
	}
	_, err := r.build(context.Background(), &registry.Run{})
	return err
}

func (r Request) build(ctx context.Context, run *registry.Run) (*http.Request, error) {
	address, err := expand(strings.TrimSpace(r.URL), run.ScheduledAt)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Host == "" {
		return nil, errors.New("url: must be a full address, such as https://app.example.com/path")
	}
	target.RawQuery = escapeQuery(target.RawQuery)
	body, err := expand(r.Body, run.ScheduledAt)
	if err != nil {
		return nil, fmt.Errorf("body: %w", err)
	}
	method := strings.ToUpper(r.Method)
	if method == "" && body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), strings.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("method: %q is not an HTTP method", r.Method)
	}
	request.Header.Set("User-Agent", "schedulerd")
	if json.Valid([]byte(body)) {
		request.Header.Set("Content-Type", "application/json")
	}
	for _, f := range factsOf(run) {
		request.Header.Set(f.header, url.PathEscape(f.value))
	}
	for name, value := range r.Headers {
		if name == "" || strings.ContainsAny(name, ": \t\r\n") || strings.ContainsAny(value, "\r\n") {
			return nil, errors.New("headers: a name holds a colon or a space, or a value holds a line break; write each as Name: value")
		}
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, nil
}

// escapeQuery encodes spaces and Chinese, which net/url would send as they are and servers refuse.
func escapeQuery(query string) string {
	var out strings.Builder
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

func (r Request) run(ctx context.Context, run *registry.Run, known secrets) error {
	timeout := cmp.Or(r.Timeout, defaultRequestTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no whole reply within %s; raise the request's timeout if it needs longer", timeout))
	defer cancel()
	request, err := r.build(ctx, run)
	if err != nil {
		return err
	}
	call := request.Method + " " + request.URL.Scheme + "://" + request.URL.Host // the rest may hold a token
	status, reply, err := r.send(request)
	if err != nil {
		return fmt.Errorf("%s: %w", call, cmp.Or(context.Cause(ctx), err))
	}
	text := decode(reply)
	shown := strings.TrimSpace(append(r.secrets(request), known...).masker().Replace(text))
	outcome := fmt.Sprintf("%s: %d %s", call, status, http.StatusText(status))
	run.Log.Info(outcome)
	if shown != "" {
		run.Log.Info(shorten(shown, maxLine))
		shown = ": " + shorten(strings.Join(strings.Fields(shown), " "), maxExcerpt)
	}
	expected := slices.Contains(r.ExpectStatus, status) || len(r.ExpectStatus) == 0 && status/100 == 2
	switch {
	case !expected && status/100 == 3:
		return fmt.Errorf("%s; redirects are not followed, so set url to the final address", outcome)
	case !expected:
		return errors.New(outcome + shown)
	case !strings.Contains(text, r.ExpectBody):
		return fmt.Errorf("%s, but the reply lacks %q%s", outcome, r.ExpectBody, shown)
	}
	run.SetMessage(outcome)
	return nil
}

func (r Request) secrets(request *http.Request) secrets {
	var found secrets
	for name, value := range r.Headers {
		found.addNamed(name, value)
	}
	for name, values := range request.URL.Query() {
		found.addNamed(name, values[0])
	}
	found.addWithin(request.URL.String())
	found.addWithin(r.Body)
	found.add(request.URL.Path) // webhooks keep their token there, and error pages repeat it
	return found
}
