package testbed

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// FTPOptions choose the kind of FTP server.
type FTPOptions struct {
	TLS    bool     // required on every connection, with session reuse
	Config []string // more lines of vsftpd.conf, which win
}

// An FTPServer is a vsftpd of the caller's own. It needs no system account: the
// login is the anonymous one, with a password.
type FTPServer struct {
	Addr, URL, Password string
	Root                string // the login folder
	CAFile              string // with TLS, its self-signed certificate
	Process             *Process
}

// VSFTPD is [StartVSFTPD] for the length of a test.
func VSFTPD(t testing.TB, o FTPOptions) *FTPServer {
	t.Helper()
	Program(t, "vsftpd")
	s, err := StartVSFTPD(t.TempDir(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

// StartVSFTPD starts a server with its config and its login folder in dir.
func StartVSFTPD(dir string, o FTPOptions) (*FTPServer, error) {
	ctx := context.Background()
	program, err := LookProgram("vsftpd")
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	s := &FTPServer{Addr: "127.0.0.1:" + strconv.Itoa(port), Password: rand.Text(), Root: filepath.Join(dir, "files")}
	s.URL = "ftp://ftp@" + s.Addr
	config := fmt.Sprintf(vsftpdConfig, port, dir)
	if o.TLS {
		s.URL, s.CAFile = "ftps://ftp@"+s.Addr, filepath.Join(dir, "certificate.pem")
		config += fmt.Sprintf(vsftpdTLSConfig, s.CAFile)
		err = WriteCertificate(s.CAFile)
	}
	configFile := filepath.Join(dir, "vsftpd.conf")
	err = errors.Join(err, os.Mkdir(s.Root, 0o700),
		os.WriteFile(filepath.Join(dir, "passwords"), []byte(s.Password+"\n"), 0o600),
		os.WriteFile(configFile, []byte(config+strings.Join(o.Config, "\n")+"\n"), 0o600))
	if err != nil {
		return nil, err
	}
	if s.Process, err = StartProcess(exec.CommandContext(ctx, program, configFile)); err != nil { //nolint:gosec // a test server
		return nil, err
	}
	return s, s.Process.Await(ctx, func() bool {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.Addr)
		return err == nil && conn.Close() == nil
	})
}

// Stop ends the server.
func (s *FTPServer) Stop() { s.Process.Kill() }

const vsftpdConfig = `listen=YES
listen_address=127.0.0.1
listen_port=%[1]d
run_as_launching_user=YES
isolate=NO
isolate_network=NO
seccomp_sandbox=NO
port_enable=NO
anonymous_enable=YES
anon_root=%[2]s/files
anon_world_readable_only=NO
secure_email_list_enable=YES
email_password_file=%[2]s/passwords
delay_failed_login=0
`

const vsftpdTLSConfig = `ssl_enable=YES
rsa_cert_file=%s
ssl_ciphers=HIGH
allow_anon_ssl=YES
force_anon_logins_ssl=YES
force_anon_data_ssl=YES
require_ssl_reuse=YES
`

// WriteCertificate writes a self-signed certificate for 127.0.0.1, and its key, to one PEM file.
func WriteCertificate(file string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "127.0.0.1"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	return os.WriteFile(file, append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), 0o600)
}
