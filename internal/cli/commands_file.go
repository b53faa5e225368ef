package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"example.com/schedulerd/ingest/records"
)

func fileCommands(a *app) []*cobra.Command {
	return []*cobra.Command{previewCommand(a), guessCommand(a)}
}

// formatFlags are a source's settings for reading a file, as flags.
type formatFlags struct {
	records.Format
	skipLines   int
	maxUnpacked string
}

func (f *formatFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Delimiter, "delimiter", "", "the `TEXT` between fields (default: worked out from the file)")
	flags.StringVar(&f.Encoding, "encoding", "", "the encoding's `NAME` (default: a BOM's, else UTF-8 or GB18030)")
	flags.StringVar(&f.Quote, "quote", "", "the quote `CHARACTER`, or none")
	flags.IntVar(&f.skipLines, "skip-lines", 0, "drop `N` lines from the top")
	flags.StringVar(&f.Sheet, "sheet", "", "the `NAME` of a workbook's sheet (default: the first visible)")
	flags.StringVar(&f.Member, "member", "", "the `PATTERN` that picks a file from a zip archive")
	flags.StringVar(&f.maxUnpacked, "max-unpacked", "", "the most that an archive may unpack to, as a `SIZE` such as 20GB")
}

func (f *formatFlags) format() (records.Format, error) {
	format := f.Format
	if f.skipLines != 0 {
		format.SkipLines = &f.skipLines
	}
	if f.maxUnpacked != "" {
		if err := format.MaxUnpacked.UnmarshalText([]byte(f.maxUnpacked)); err != nil {
			return format, usagef("--max-unpacked: %w", err)
		}
	}
	if err := format.Validate(); err != nil {
		return format, usage(err)
	}
	return format, nil
}

// inFile names the file in an error that does not already.
func inFile(path string, err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}
