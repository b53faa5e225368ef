package notify

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Each service's room for text, in bytes. WeCom's limit is on the text; the
// others allow 20 KB for the whole request, in which JSON may take six bytes for one.
const (
	weComLimit = 2048
	robotLimit = 3000
	slackLimit = 4000
)

const everyone = "all"

type robotText struct {
	Content string   `json:"content"`
	Mobiles []string `json:"mentioned_mobile_list,omitempty"` // WeCom only
}

// mentions returns who to wake for m: nobody for good news.
func (t Target) mentions(m message) []string {
	if !m.hasProblem() {
		return nil
	}
	return slices.Clone(t.Mention)
}

func (t Target) sendDingTalk(ctx context.Context, m message) error {
	type at struct {
		Mobiles []string `json:"atMobiles,omitempty"`
		All     bool     `json:"isAtAll"`
	}
	who := at{All: slices.Contains(t.mentions(m), everyone)}
	if !who.All {
		who.Mobiles = t.mentions(m)
	}
	payload := struct {
		Type string    `json:"msgtype"`
		Text robotText `json:"text"`
		At   at        `json:"at"`
	}{"text", robotText{Content: m.text(robotLimit, asIs)}, who}

	return t.checkReply(t.postJSON(ctx, payload, func(request *http.Request, _ []byte) {
		timestamp := strconv.FormatInt(time.Now().UnixMilli(), 10)
		query := request.URL.Query()
		query.Set("timestamp", timestamp)
		query.Set("sign", base64.StdEncoding.EncodeToString(hmacSHA256(t.Secret, timestamp+"\n"+t.Secret)))
		request.URL.RawQuery = query.Encode()
	}))
}

func (t Target) sendWeCom(ctx context.Context, m message) error {
	text := robotText{Content: m.text(weComLimit, breakTags), Mobiles: t.mentions(m)}
	if slices.Contains(text.Mobiles, everyone) {
		text.Mobiles = []string{"@all"}
	}
	return t.checkReply(t.postJSON(ctx, struct {
		Type string    `json:"msgtype"`
		Text robotText `json:"text"`
	}{"text", text}, nil))
}

func (t Target) sendFeishu(ctx context.Context, m message) error {
	var payload struct {
		Timestamp string `json:"timestamp,omitempty"`
		Sign      string `json:"sign,omitempty"`
		Type      string `json:"msg_type"`
		Content   struct {
			Text string `json:"text"`
		} `json:"content"`
	}
	payload.Type, payload.Content.Text = "text", m.text(robotLimit, breakTags)
	for _, id := range t.mentions(m) {
		payload.Content.Text += fmt.Sprintf("\n<at user_id=%q></at>", id)
	}
	if t.Secret != "" {
		// Unlike DingTalk: seconds, and the joined text is the key of an empty message.
		payload.Timestamp = strconv.FormatInt(time.Now().Unix(), 10)
		payload.Sign = base64.StdEncoding.EncodeToString(hmacSHA256(payload.Timestamp+"\n"+t.Secret, ""))
	}
	return t.checkReply(t.postJSON(ctx, payload, nil))
}

// breakTags keeps a cell or a name such as <at user_id="all"> from being obeyed.
func breakTags(text string) string { return strings.ReplaceAll(text, "<", "<\u200b") }

func (t Target) sendSlack(ctx context.Context, m message) error {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	reply, err := t.postJSON(ctx, struct {
		Text     string `json:"text"`
		Markdown bool   `json:"mrkdwn"`
		Unfurl   bool   `json:"unfurl_links"`
	}{Text: m.text(slackLimit, escape)}, nil)
	if err == nil && strings.TrimSpace(string(reply)) != "ok" {
		return t.strangeReply(reply)
	}
	return err
}

// A refusal is a failure that a robot reports inside an HTTP 200.
type refusal struct {
	text    string
	content bool // the words were refused, not the sender
}

func (r *refusal) Error() string { return r.text }

// checkReply demands a code of 0: a proxy's page or another service's reply is no delivery.
func (t Target) checkReply(body []byte, err error) error {
	if err != nil {
		return err
	}
	var reply struct {
		ErrCode *int   `json:"errcode"` // DingTalk and WeCom
		ErrMsg  string `json:"errmsg"`
		Code    *int   `json:"code"` // Feishu
		Msg     string `json:"msg"`
	}
	err = json.Unmarshal(body, &reply)
	code, reason := reply.ErrCode, reply.ErrMsg
	if t.Kind == Feishu {
		code, reason = reply.Code, reply.Msg
	}
	switch {
	case err != nil || code == nil:
		return t.strangeReply(body)
	case *code == 0:
		return nil
	}
	return &refusal{
		text:    fmt.Sprintf("%s refused the message with code %d: %s%s", t.Kind, *code, t.quote([]byte(reason)), advice(*code)),
		content: t.Kind == DingTalk && *code >= 430101 && *code <= 430105, // its filter of links and words
	}
}

func (t Target) strangeReply(body []byte) error {
	return fmt.Errorf("the reply is not %s's; check url and kind: %s", t.Kind, t.quote(body))
}

func advice(code int) string {
	switch code {
	case 310000, 19021, 19022, 19024:
		return `; check the robot's security settings: its signing key goes in secret, its keyword can be "schedulerd", and its IP list must hold this host`
	default:
		return ""
	}
}
