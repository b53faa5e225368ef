package demo

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"example.com/schedulerd/internal/config"
	"example.com/schedulerd/internal/sftpserve"
)

//go:embed schedulerd.yaml.tmpl
var configTemplate string

//go:embed tables.sql
var tables string

// A folder is where a demo keeps its files.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }
func (f folder) config() string          { return f.path(config.DefaultPath) }
func (f folder) served() string          { return f.path("sftp/files") }
func (f folder) hostKey() string         { return f.path("sftp/host_key") }
func (f folder) password() string        { return f.path("sftp/password") }
func (f folder) products() string        { return f.path("products.xlsx") }

// holdsDemo tells an earlier demo's folder from a new one, and refuses any other.
func (f folder) holdsDemo() (bool, error) {
	entries, err := os.ReadDir(string(f))
	if os.IsNotExist(err) || err == nil && len(entries) == 0 {
		return false, nil
	}
	if _, keyErr := os.Stat(f.hostKey()); err == nil && keyErr != nil {
		err = fmt.Errorf("%s holds other files; name a new or empty folder with --dir", f)
	}
	return true, err
}

// create fills a new folder and starts the SFTP server that its config names.
func (f folder) create(ctx context.Context) (*sftpserve.Server, error) {
	password := rand.Text()
	if err := os.MkdirAll(filepath.Join(f.served(), "export"), 0o750); err != nil {
		return nil, err
	}
	if err := os.WriteFile(f.password(), []byte(password+"\n"), 0o600); err != nil {
		return nil, err
	}
	listen, err := freeAddress(ctx)
	if err != nil {
		return nil, err
	}
	server, err := sftpserve.StartAt(f.served(), sftpserve.Options{Password: password, HostKeyFile: f.hostKey()})
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		writeFile(f.config(), func(file *os.File) error {
			values := struct{ Listen, URL, Fingerprint string }{listen, server.URL, server.Fingerprint}
			return template.Must(template.New("").Delims("[[", "]]").Parse(configTemplate)).Execute(file, values)
		}),
		writeFile(f.path("tables.sql"), func(file *os.File) error {
			_, err := file.WriteString(tables)
			return err
		}),
		writeFile(f.products(), writeProducts),
	)
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return server, nil
}

// reopen starts an earlier demo's SFTP server again, where its config expects it.
func (f folder) reopen() (*sftpserve.Server, error) {
	cfg, err := config.Load(f.config())
	if err != nil {
		return nil, err
	}
	settings := cfg.Servers["omc"]
	_, port, ours := strings.Cut(settings.URL, "@127.0.0.1:")
	if !ours {
		return nil, fmt.Errorf("%s no longer names the demo's own server; run it with `serve`, or name a new folder with --dir", f.config())
	}
	return sftpserve.StartAt(f.served(), sftpserve.Options{Addr: "127.0.0.1:" + port, Password: settings.Password, HostKeyFile: f.hostKey()})
}

// freeAddress is the usual address of the console if nothing else has it, or else any free one.
func freeAddress(ctx context.Context) (address string, err error) {
	for _, candidate := range []string{"127.0.0.1:8080", "127.0.0.1:0"} {
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", candidate); err == nil {
			return listener.Addr().String(), listener.Close()
		}
	}
	return "", err
}

func writeFile(path string, write func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
