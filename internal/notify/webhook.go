package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"time"
)

func (t Target) sendWebhook(ctx context.Context, m message) error {
	payload := struct {
		Text    string   `json:"text"`
		Notices []Notice `json:"notices"`
	}{m.text(slackLimit, asIs), m.notices}
	_, err := t.postJSON(ctx, payload, func(request *http.Request, body []byte) {
		timestamp := strconv.FormatInt(time.Now().Unix(), 10)
		request.Header.Set("X-Schedulerd-Timestamp", timestamp)
		request.Header.Set("X-Schedulerd-Signature", "sha256="+hex.EncodeToString(hmacSHA256(t.Secret, timestamp+"."+string(body))))
	})
	return err
}

func hmacSHA256(key, text string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
