package console_test

import (
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

// A client is a browser with no script.
type client struct {
	*site
	http *http.Client
	lang string
}

type page struct {
	status     int
	path, html string
}

// client logs in with the token, unless it is empty.
func (s *site) client(token string) *client {
	jar, err := cookiejar.New(nil)
	must(s.t, err)
	c := &client{site: s, http: &http.Client{Jar: jar, Timeout: testbed.Patience}}
	if token != "" {
		c.post("/login", url.Values{"token": {token}}).has(s.t, http.StatusOK, "Log out")
	}
	return c
}

func (c *client) send(method, path, contentType string, body io.Reader) page {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, body)
	must(c.t, err)
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept-Language", c.lang)
	response, err := c.http.Do(request)
	must(c.t, err)
	defer func() { _ = response.Body.Close() }()
	html, err := io.ReadAll(response.Body)
	must(c.t, err)
	return page{response.StatusCode, strings.TrimPrefix(response.Request.URL.String(), c.url), string(html)}
}

func (c *client) get(path string) page { return c.send(http.MethodGet, path, "", nil) }

func (c *client) post(path string, form url.Values) page {
	return c.send(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func (c *client) upload(path, name, content string) page {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("file", name)
	must(c.t, err)
	fmt.Fprint(file, content)
	must(c.t, form.Close())
	return c.send(http.MethodPost, path, form.FormDataContentType(), strings.NewReader(body.String()))
}

func (p page) has(t *testing.T, status int, parts ...string) page {
	t.Helper()
	_, main, _ := strings.Cut(p.html, "<main")
	if p.status != status {
		t.Fatalf("%s: status %d, want %d\n%s", p.path, p.status, status, main)
	}
	for _, part := range parts {
		if !strings.Contains(p.html, part) {
			t.Errorf("%s lacks %q\n%s", p.path, part, main)
		}
	}
	return p
}

func (p page) lacks(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(p.html, part) {
			t.Errorf("%s holds %q", p.path, part)
		}
	}
}
