package main

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

func (t *trial) usesInserts() bool { return t.noInfile || t.engine == testbed.SQLite }

func (t *trial) scriptName() string {
	if t.usesInserts() {
		return "sftp + INSERTs"
	}
	return "sftp + LOAD DATA"
}

// script is the peer: sftp get, then for each file DELETE and a bulk load in one transaction.
// Where LOAD DATA cannot read a file, it is handed a plain copy at no cost.
func (t *trial) script(ctx context.Context, s stage) (time.Duration, error) {
	inbox, source := filepath.Join(t.dir, "inbox"), filepath.Join(t.dir, "inbox")
	if err := errors.Join(os.RemoveAll(inbox), os.Mkdir(inbox, 0o700)); err != nil {
		return 0, err
	}
	if t.format != gbk || t.badRows {
		source = filepath.Join(t.dir, "plain")
		if err := t.writeFiles(source, s, true); err != nil {
			return 0, err
		}
	}
	start := time.Now()
	if output, err := t.ssh.SFTPCommand(ctx, t.ssh.Addr, "get "+t.export()+"/* "+inbox+"\n").CombinedOutput(); err != nil {
		return 0, fmt.Errorf("sftp: %w: %s", err, output)
	}
	for number := range t.fileCount() {
		name := fileName(number)
		if err := sqldb.Transact(ctx, t.db, func(tx *sql.Tx) error { return t.replace(ctx, tx, filepath.Join(source, name), name) }); err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}

func (t *trial) replace(ctx context.Context, tx *sql.Tx, path, vendor string) error {
	where, set := "", ""
	if t.scoped() {
		where, set = " WHERE vendor = '"+vendor+"'", " SET vendor = '"+vendor+"'"
	}
	if t.mode != "append" {
		if _, err := tx.ExecContext(ctx, "DELETE FROM cell"+where); err != nil { //nolint:gosec // the benchmark's own text
			return err
		}
	}
	if t.usesInserts() {
		return t.insert(ctx, tx, path, vendor)
	}
	mysql.RegisterLocalFile(path)
	defer mysql.DeregisterLocalFile(path)
	_, err := tx.ExecContext(ctx, fmt.Sprintf(`LOAD DATA LOCAL INFILE '%s' INTO TABLE cell CHARACTER SET gbk FIELDS TERMINATED BY '|' OPTIONALLY ENCLOSED BY '"' (%s)%s`,
		path, strings.Join(t.columnNames(), ", "), set))
	return err
}

// insert sends 1,000 rows a statement to a server, and one at a time, prepared, to SQLite.
func (t *trial) insert(ctx context.Context, tx *sql.Tx, path, vendor string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	reader := csv.NewReader(simplifiedchinese.GBK.NewDecoder().Reader(bufio.NewReaderSize(file, 64<<10)))
	reader.Comma, reader.ReuseRecord = '|', true
	columns := t.columnNames()
	if t.scoped() {
		columns = append(columns, "vendor")
	}
	statement := func(rows int) string {
		return "INSERT INTO cell (" + strings.Join(columns, ", ") + ") VALUES " + strings.Repeat(",("+sqldb.Marks(len(columns))+")", rows)[1:]
	}
	batch, send := 1000, func(args []any) (sql.Result, error) {
		return tx.ExecContext(ctx, statement(len(args)/len(columns)), args...)
	}
	if t.engine == testbed.SQLite {
		prepared, err := tx.PrepareContext(ctx, statement(1))
		if err != nil {
			return err
		}
		defer func() { _ = prepared.Close() }()
		batch, send = 1, func(args []any) (sql.Result, error) { return prepared.ExecContext(context.WithoutCancel(ctx), args...) }
	}
	for args, ended := []any(nil), false; !ended; {
		record, err := reader.Read()
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return err
		}
		if args = append(args, sqldb.Args(record)...); t.scoped() && !ended {
			args = append(args, vendor)
		}
		if len(args) == batch*len(columns) || ended && len(args) > 0 {
			if _, err := send(args); err != nil {
				return err
			}
			args = args[:0]
		}
	}
	return nil
}
