package notify

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/textproto"
	"path/filepath"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

type letter struct {
	login, data string
	to          []string
	encrypted   bool
}

// mailServer takes one connection, and offers STARTTLS if it has a config.
func mailServer(t *testing.T, config *tls.Config, implicit bool) (addr string, got chan letter) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	got = make(chan letter, 1)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			if implicit {
				conn = tls.Server(conn, config)
			}
			got <- converse(conn, config, letter{encrypted: implicit})
			_ = conn.Close()
		}
	}()
	return listener.Addr().String(), got
}

func converse(conn net.Conn, config *tls.Config, l letter) letter {
	text := textproto.NewConn(conn)
	for reply := "220 ready"; text.PrintfLine("%s", reply) == nil; {
		line, err := text.ReadLine()
		verb, rest, _ := strings.Cut(line, " ")
		switch reply = "250 ok"; {
		case err != nil, verb == "QUIT": // hanging up rudely must not undo the delivery
			return l
		case verb == "EHLO" && config != nil:
			reply = "250-hello\r\n250-STARTTLS\r\n250 AUTH PLAIN"
		case verb == "EHLO":
			reply = "250-hello\r\n250 AUTH PLAIN"
		case verb == "STARTTLS":
			_ = text.PrintfLine("220 go on")
			text, l.encrypted = textproto.NewConn(tls.Server(conn, config)), true
			_, _ = text.ReadLine()
			reply = "250-hello\r\n250 AUTH PLAIN"
		case verb == "AUTH":
			login, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(rest, "PLAIN "))
			l.login, reply = string(login), "235 ok"
		case verb == "RCPT" && strings.Contains(rest, "gone"):
			reply = "550 no such user"
		case verb == "RCPT":
			l.to = append(l.to, rest)
		case verb == "DATA":
			_ = text.PrintfLine("354 go on")
			data, _ := text.ReadDotBytes()
			l.data = string(data)
		}
	}
	return l
}

func mailTarget(url string) Target {
	return Target{Kind: Mail, URL: url, Secret: "p@ss/word", From: "调度 <cron@example.com>", To: []string{"a@example.com", "b@example.com"}, Lang: "zh"}
}

func TestMailGoesEncryptedWithItsLogin(t *testing.T) {
	file := filepath.Join(t.TempDir(), "certificate.pem")
	if err := testbed.WriteCertificate(file); err != nil {
		t.Fatal(err)
	}
	certificate, err := tls.LoadX509KeyPair(file, file)
	if err != nil {
		t.Fatal(err)
	}
	for _, scheme := range []string{"smtp", "smtps"} {
		addr, got := mailServer(t, &tls.Config{Certificates: []tls.Certificate{certificate}}, scheme == "smtps")
		target, n := mailTarget(scheme+"://cron%40example.com@"+addr), failure("第 3 行有误")
		target.CAFile, n.Schedule = file, "基站\r\nBcc: c@example.com"
		if err := target.Send(t.Context(), []Notice{n}, shanghai()); err != nil {
			t.Fatal(scheme, err)
		}
		l := <-got
		parsed, err := mail.ReadMessage(strings.NewReader(l.data))
		if err != nil {
			t.Fatal(err)
		}
		subject, _ := new(mime.WordDecoder).DecodeHeader(parsed.Header.Get("Subject"))
		body, _ := io.ReadAll(quotedprintable.NewReader(parsed.Body))
		if !l.encrypted || l.login != "\x00cron@example.com\x00p@ss/word" || len(l.to) != 2 ||
			subject != "[schedulerd] 基站 Bcc: c@example.com 运行失败" || !strings.Contains(string(body), "第 3 行有误") {
			t.Errorf("%s: subject %q in %+v", scheme, subject, l)
		}
	}
}

func TestMailIsPlainOnlyWhenAskedAndThenSendsNoPassword(t *testing.T) {
	addr, _ := mailServer(t, nil, false)
	if err := mailTarget("smtp://" + addr).SendTest(t.Context()); err == nil || !strings.Contains(err.Error(), "no_tls") {
		t.Errorf("by default: %v", err)
	}

	addr, got := mailServer(t, nil, false)
	target := mailTarget("smtp://" + addr)
	target.NoTLS = true
	if err := target.SendTest(t.Context()); err != nil || (<-got).data == "" {
		t.Errorf("with no_tls: %v", err)
	}

	addr, _ = mailServer(t, nil, false)
	target.URL = "smtp://cron@" + addr
	if err := target.SendTest(t.Context()); err == nil {
		t.Error("a password went in plain text")
	}
}

func TestARefusedRecipientDoesNotCostTheOthersTheirMail(t *testing.T) {
	for to, want := range map[string]int{"a@example.com": 1, "gone2@example.com": 0} {
		addr, got := mailServer(t, nil, false)
		target := mailTarget("smtp://" + addr)
		target.NoTLS, target.To = true, []string{"gone@example.com", to}
		err := target.SendTest(t.Context())
		if l := <-got; len(l.to) != want || (l.data != "") != (want > 0) {
			t.Errorf("%s: the server got %+v", to, l)
		}
		if _, delivered := errors.AsType[partialError](err); err == nil || !strings.Contains(err.Error(), "gone@example.com") || delivered != (want > 0) {
			t.Errorf("%s: error = %v", to, err)
		}
	}
}
