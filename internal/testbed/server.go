package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/schedulerd/internal/sqldb"
)

// An Engine is a database product.
type Engine string

// The engines that schedulerd supports.
const (
	SQLite  Engine = "sqlite"
	MariaDB Engine = "mariadb"
	MySQL   Engine = "mysql"
)

// Env names the variable that holds the address of this engine's shared server.
func (e Engine) Env() string { return "SCHEDULERD_TEST_" + strings.ToUpper(string(e)) }

// QuickFlags trade durability for speed, and put the server off UTC so that a query
// that assumes UTC fails. Benchmarks leave them out.
func QuickFlags() []string {
	return []string{
		"--innodb-flush-log-at-trx-commit=2", "--innodb-doublewrite=0", "--skip-log-bin", "--performance-schema=OFF",
		"--default-time-zone=+05:30", "--max-connections=1000",
	}
}

// A Server is a MariaDB or MySQL of the caller's own. Its root has no password.
type Server struct {
	Engine  Engine
	Addr    string
	Process *Process

	dir  string
	argv []string
}

// program finds the server. MariaDB answers to mysqld too, so that name on the PATH says nothing.
func (e Engine) program() (string, error) {
	if e == MariaDB {
		return LookProgram("mariadbd")
	}
	path, err := filepath.EvalSymlinks(filepath.Join(Root(), ".tools", "mysql", "bin", "mysqld"))
	if err != nil {
		return "", errors.New("MySQL 8.4 is not installed; scripts/install-tools installs it with micromamba")
	}
	return path, nil
}

// Installed returns nil if [StartDatabase] has a program to start, or else how to get one.
func (e Engine) Installed() error {
	_, err := e.program()
	return err
}

// StartDatabase creates a server in a new temporary folder and waits until it answers.
func StartDatabase(ctx context.Context, engine Engine, flags ...string) (*Server, error) {
	program, err := engine.program()
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "schedulerd-"+string(engine))
	if err != nil {
		return nil, err
	}
	base := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir}
	if os.Geteuid() == 0 {
		base = append(base, "--user=root")
	}
	s := &Server{Engine: engine, Addr: "127.0.0.1:" + strconv.Itoa(port), dir: dir}
	s.argv = append(append([]string{program}, base...), "--bind-address=127.0.0.1", "--port="+strconv.Itoa(port),
		"--socket="+filepath.Join(dir, "socket"), "--character-set-server=utf8mb4", "--loose-mysqlx=OFF")
	s.argv = append(s.argv, flags...)

	install := exec.CommandContext(ctx, program, append(base, "--initialize-insecure")...) //nolint:gosec // a test server
	if engine == MariaDB {
		install = exec.CommandContext(ctx, "mariadb-install-db", append(base, "--auth-root-authentication-method=normal", "--skip-test-db")...) //nolint:gosec // a test server
	}
	if out, err := install.CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("create a %s data folder: %w\n%s", engine, err, out), os.RemoveAll(dir))
	}
	if err := s.Start(ctx); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, nil
}

// Start starts the server again, on the same port and data, after its Process has ended.
func (s *Server) Start(ctx context.Context) (err error) {
	s.Process, err = StartProcess(exec.CommandContext(context.WithoutCancel(ctx), s.argv[0], s.argv[1:]...)) //nolint:gosec // a test server
	if err != nil {
		return err
	}
	return s.Process.Await(ctx, func() bool { return execAsRoot(ctx, s.Addr, "DO 1") == nil })
}

// Close kills the server and removes its data.
func (s *Server) Close() {
	s.Process.Kill()
	_ = os.RemoveAll(s.dir) // a temporary folder
}

// NewDatabase creates an empty database on the server.
func (s *Server) NewDatabase(ctx context.Context) (Database, error) {
	return newDatabase(ctx, s.Engine, s.Addr)
}

func execAsRoot(ctx context.Context, addr, statement string) error {
	db, err := Database{URL: "mysql://root@" + addr + "/mysql"}.Connect(sqldb.Options{})
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statement) //nolint:gosec // the test bed's own statements
	return errors.Join(err, db.Close())
}
