package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/sheet"
)

func exportCommand(a *app) *cobra.Command {
	var flags taskFlags
	var format string
	cmd := &cobra.Command{
		Use:     "export TYPE -o FILE",
		Short:   "Export to an Excel or CSV file, as a file task in this process",
		Example: "  schedulerd export products -o products.xlsx --param min_price=10",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags.output == "" {
				return usagef("name the file to write with -o")
			}
			request, err := flags.request(filetask.KindExport, args[0])
			if err != nil {
				return err
			}
			request.Format = format
			ending := strings.TrimPrefix(filepath.Ext(flags.output), ".")
			if _, err := sheet.ParseFormat(ending); format == "" && err == nil {
				request.Format = ending
			}
			return a.runTask(cmd.Context(), filetask.Local{Request: request}, flags.output)
		},
	}
	flags.add(cmd, "write the export here", "a param, as name=value; repeat for more")
	cmd.Flags().StringVar(&format, "format", "", "xlsx or csv (default: by the ending of -o, else the type's)")
	return cmd
}
