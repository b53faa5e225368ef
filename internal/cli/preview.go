package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/records"
)

func previewCommand(a *app) *cobra.Command {
	var flags formatFlags
	var limit int
	cmd := &cobra.Command{
		Use:   "preview FILE",
		Short: "Print a file's rows as the reader sees them",
		Example: `  schedulerd preview HW4G_202701010000.csv.gz
  schedulerd preview products.xlsx --json --limit 0`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := flags.format()
			if err != nil {
				return err
			} else if limit < 0 {
				return usagef("--limit must not be negative; 0 prints every row")
			}
			return inFile(args[0], a.preview(cmd.Context(), args[0], format, limit))
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "print at most `N` rows, the header included; 0 is all")
	flags.addTo(cmd)
	return cmd
}

func (a *app) preview(ctx context.Context, path string, format records.Format, limit int) (err error) {
	file, err := records.Open(ctx, path, format)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	reader, err := file.Read(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	if a.json {
		out := bufio.NewWriterSize(a.stdout, 64<<10)
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		err := previewRows(reader, limit, func(rec *records.Record) error { return encoder.Encode(rec.Strings()) })
		return errors.Join(err, out.Flush())
	}
	if !file.IsSheet() {
		fmt.Fprintf(a.stderr, "encoding %s, delimiter %q\n", file.Encoding(), file.Delimiters()[0])
	}
	return a.previewTable(reader, limit)
}

// previewTable lines up a page at a time, so that memory stays flat.
func (a *app) previewTable(reader *records.Reader, limit int) error {
	const pageRows = 1000
	var page [][]string
	err := previewRows(reader, limit, func(rec *records.Record) (err error) {
		if page = append(page, append([]string{strconv.Itoa(rec.Line)}, rec.Strings()...)); len(page) == pageRows {
			page, err = nil, a.printTable(page)
		}
		return err
	})
	return errors.Join(err, a.printTable(page))
}

// previewRows shows a row that could not be read properly too, and then fails with the first.
func previewRows(reader *records.Reader, limit int, show func(*records.Record) error) error {
	var misread error
	for n := 0; limit == 0 || n < limit; n++ {
		rec, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if problem, found := convert.Misread(rec); found && misread == nil {
			misread = fmt.Errorf("line %d: %s", rec.Line, problem.Message("en"))
		}
		if err := show(rec); err != nil {
			return err
		}
	}
	return misread
}
