package remote

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/jlaffaye/ftp"
)

func (e endpoint) dialFTP(l *line) (session, error) {
	options, err := e.ftpOptions(l)
	if err != nil {
		return nil, err
	}
	conn, err := ftp.Dial(e.address, options...)
	if err != nil {
		return nil, e.explainTLS(err)
	}
	if err := conn.Login(e.user, e.Password); err != nil {
		if replyCode(err) == ftp.StatusNotLoggedIn {
			return nil, fmt.Errorf("the login was refused; check the user and password (%w)", err)
		}
		return nil, e.explainTLS(err)
	}
	if !conn.IsGetTimeSupported() {
		return nil, errors.New("the server has no MDTM command, without which a finished file cannot be told from a changing one")
	}
	home, err := currentDir(conn)
	return &ftpSession{conn: conn, home: home}, err
}

// currentDir contains the library's panic on a reply with a single quotation mark.
func currentDir(conn *ftp.ServerConn) (dir string, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the server's reply to PWD names no folder")
		}
	}()
	return conn.CurrentDir()
}

// ftpOptions puts the control connection and every data connection on the line.
func (e endpoint) ftpOptions(l *line) ([]ftp.DialOption, error) {
	var (
		options []ftp.DialOption
		config  *tls.Config
		err     error
	)
	if e.scheme == "ftps" {
		if config, err = e.tlsConfig(); err != nil {
			return nil, err
		}
		if e.ImplicitTLS {
			options = append(options, ftp.DialWithTLS(config))
		} else {
			options = append(options, ftp.DialWithExplicitTLS(config))
		}
	}
	dials := 0
	return append(options, ftp.DialWithDialFunc(func(_, address string) (net.Conn, error) {
		dials++
		socket, err := l.dial(address)
		if err != nil {
			return nil, err
		}
		conn, control := readerConn{socket, l.watch(socket)}, dials == 1
		switch {
		case config == nil && control:
			return readerConn{socket, &wholeLines{from: bufio.NewReader(conn)}}, nil
		case config == nil, control && !e.ImplicitTLS: // the library starts TLS after AUTH
			return conn, nil
		default:
			return tls.Client(conn, config), nil
		}
	})), nil
}

type readerConn struct {
	net.Conn
	reader io.Reader
}

func (c readerConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// wholeLines withholds a line that a broken connection cut short. The library
// would take it for the reply, and a size of 1234 for 12. TLS does this by itself.
type wholeLines struct {
	from *bufio.Reader
	line []byte
}

func (w *wholeLines) Read(p []byte) (int, error) {
	if len(w.line) == 0 {
		line, err := w.from.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		w.line = line
	}
	n := copy(p, w.line)
	w.line = w.line[n:]
	return n, nil
}
