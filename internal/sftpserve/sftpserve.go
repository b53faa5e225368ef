// Package sftpserve serves a folder, read-only, over SFTP on loopback. It lets
// the demo and tests use the real client where there is no OpenSSH.
package sftpserve

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"os"
	"sync"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"example.com/schedulerd/ingest/remote"
)

// Options are what may differ from a free port, a new password and a new host key.
type Options struct {
	Addr        string
	Password    string
	HostKeyFile string // written if it is missing

	// These imitate servers that are met in the field.
	Interactive bool // offer keyboard-interactive login in place of password
	MaxRead     int  // return at most this many bytes for a read
}

// Server is a running SFTP server.
type Server struct {
	Addr, URL, Password, Fingerprint string

	config  *ssh.ServerConfig
	files   files
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start serves root as "/".
func Start(root string) (*Server, error) { return StartAt(root, Options{}) }

// StartAt is [Start] with options.
func StartAt(root string, o Options) (*Server, error) {
	key, err := hostKey(o.HostKeyFile)
	if err != nil {
		return nil, err
	}
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", cmp.Or(o.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	s := &Server{
		Addr:        listener.Addr().String(),
		URL:         "sftp://feed@" + listener.Addr().String(),
		Password:    cmp.Or(o.Password, rand.Text()),
		Fingerprint: ssh.FingerprintSHA256(key.PublicKey()),
		files:       files{root: dir, maxRead: o.MaxRead},
	}
	s.config = s.logins(o.Interactive)
	s.config.AddHostKey(key)

	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	s.running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			s.running.Go(func() { s.serve(ctx, conn) })
		}
	})
	return s, nil
}

// Settings returns what a client needs to log in.
func (s *Server) Settings() remote.Settings {
	return remote.Settings{URL: s.URL, Password: s.Password, HostKey: s.Fingerprint}
}

// Close stops the server and ends its connections.
func (s *Server) Close() error {
	s.stop()
	s.running.Wait()
	return s.files.root.Close()
}

func (s *Server) logins(interactive bool) *ssh.ServerConfig {
	check := func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
		if subtle.ConstantTimeCompare(password, []byte(s.Password)) != 1 {
			return nil, errors.New("wrong password")
		}
		return &ssh.Permissions{}, nil
	}
	if !interactive {
		return &ssh.ServerConfig{PasswordCallback: check}
	}
	return &ssh.ServerConfig{
		KeyboardInteractiveCallback: func(conn ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			answers, err := ask("", "", []string{"Password: "}, []bool{false})
			if err != nil {
				return nil, err
			}
			return check(conn, []byte(answers[0]))
		},
	}
}

// serve drops its errors: the client sees each of them.
func (s *Server) serve(ctx context.Context, conn net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, channels, requests, err := ssh.NewServerConn(conn, s.config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for opening := range channels {
		if channel, requests, err := opening.Accept(); err == nil {
			s.running.Go(func() { s.serveChannel(channel, requests) })
		}
	}
}

func (s *Server) serveChannel(channel ssh.Channel, requests <-chan *ssh.Request) {
	for request := range requests {
		wanted := request.Type == "subsystem"
		if request.Reply(wanted, nil) == nil && wanted {
			go ssh.DiscardRequests(requests)
			_ = sftp.NewRequestServer(channel, sftp.Handlers{FileGet: s.files, FilePut: s.files, FileCmd: s.files, FileList: s.files}).Serve()
			break
		}
	}
	_ = channel.Close()
}

func hostKey(file string) (ssh.Signer, error) {
	text, err := os.ReadFile(file) //nolint:gosec // the caller's own file
	if err == nil {
		return ssh.ParsePrivateKey(text)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	if file != "" {
		block, err := ssh.MarshalPrivateKey(key, "")
		if err != nil {
			return nil, err
		}
		if err := os.WriteFile(file, pem.EncodeToMemory(block), 0o600); err != nil {
			return nil, err
		}
	}
	return ssh.NewSignerFromKey(key)
}
