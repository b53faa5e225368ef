package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	sendTimeout = 15 * time.Second
	maxReply    = 64 << 10
	maxQuoted   = 200 // bytes of a reply in an error
)

// SendTest sends a message that says only that it is a test.
func (t Target) SendTest(ctx context.Context) error {
	return t.Send(ctx, []Notice{{Event: Test, At: time.Now().UTC(), Count: 1}}, time.UTC)
}

// Send delivers notices as one message, with times in zone. Its error holds no secret.
func (t Target) Send(ctx context.Context, notices []Notice, zone *time.Location) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	m := t.compose(notices, zone)
	err := t.deliver(ctx, m)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.content {
		// Sending the same words again would block the target for good.
		m.brief = true
		err = t.deliver(ctx, m)
	}
	if err == nil {
		return nil
	}
	redacted := errors.New(t.redact(err.Error()))
	if _, partial := errors.AsType[partialError](err); partial {
		return partialError{redacted}
	}
	return redacted
}

func (t Target) deliver(ctx context.Context, m message) error {
	switch t.Kind {
	case DingTalk:
		return t.sendDingTalk(ctx, m)
	case WeCom:
		return t.sendWeCom(ctx, m)
	case Feishu:
		return t.sendFeishu(ctx, m)
	case Slack:
		return t.sendSlack(ctx, m)
	case Mail:
		return t.sendMail(ctx, m)
	default:
		return t.sendWebhook(ctx, m)
	}
}

// postJSON returns the body of a 2xx reply. sign, if not nil, completes the request.
func (t Target) postJSON(ctx context.Context, payload any, sign func(request *http.Request, body []byte)) ([]byte, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.URL, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	request.Header.Set("User-Agent", "schedulerd")
	if sign != nil && t.Secret != "" {
		sign(request, body)
	}
	// A redirect would turn the POST into a GET, and its 200 would pass for a delivery.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s answered %s: %s", request.URL.Host, response.Status, t.quote(reply))
	}
	return reply, err
}

func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// quote redacts before it cuts, so that half a token cannot slip through.
func (t Target) quote(reply []byte) string {
	return shorten(strings.Join(strings.Fields(t.redact(string(reply))), " "), maxQuoted)
}

// redact removes whatever a server may echo of the secret and of the URL's tokens.
func (t Target) redact(text string) string {
	const shortestToken = 8 // shorter parts are words such as "robot"
	secrets := []string{t.Secret}
	if u, err := url.Parse(t.URL); err == nil {
		password, _ := u.User.Password()
		secrets = append(secrets, password)
		parts := strings.Split(u.Path+"/"+u.EscapedPath(), "/")
		for _, values := range u.Query() {
			parts = append(parts, values[0], url.QueryEscape(values[0]))
		}
		for _, part := range parts {
			if len(part) >= shortestToken {
				secrets = append(secrets, part)
			}
		}
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
