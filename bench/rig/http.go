package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
)

// Token is for the config of a node that a benchmark calls.
const Token = "only-for-the-benchmarks" //nolint:gosec // it guards nothing

var client = http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Get returns a page.
func Get(ctx context.Context, url string) ([]byte, error) {
	return Request(ctx, http.MethodGet, url, "", nil)
}

// Request returns the body of a successful answer. The console answers a form with a redirect.
func Request(ctx context.Context, method, url, contentType string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+Token)
	request.Header.Set("Content-Type", contentType)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(response.Body)
	if status := response.StatusCode; status >= http.StatusMultipleChoices && (status != http.StatusSeeOther || method != http.MethodPost) {
		err = fmt.Errorf("%s: %s: %.500s", url, response.Status, answer)
	}
	return answer, errors.Join(err, response.Body.Close())
}

// Upload queues an import.
func Upload(ctx context.Context, url, businessType, name string, content io.Reader) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	err := form.WriteField("business_type", businessType)
	file, fileErr := form.CreateFormFile("file", name)
	if err = errors.Join(err, fileErr); err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, form.Close()); err == nil {
		_, err = Request(ctx, http.MethodPost, url, form.FormDataContentType(), &body)
	}
	return err
}
