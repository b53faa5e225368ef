package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/filetask"
)

func importCommand(a *app) *cobra.Command {
	var flags taskFlags
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "import TYPE FILE",
		Short:   "Import an Excel or CSV file, as a file task in this process",
		Example: "  schedulerd import products products.xlsx -o result.xlsx",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := flags.request(filetask.KindImport, args[0])
			if err != nil {
				return err
			}
			source, err := openUpload(args[1], flags.output)
			if err != nil {
				return usage(err)
			}
			request.FileName, request.DryRun = args[1], dryRun
			local := filetask.Local{Request: request, Source: source, WantResult: flags.output != ""}
			return errors.Join(a.runTask(cmd.Context(), local, flags.output), source.Close())
		},
	}
	flags.add(cmd, "write the result workbook here", "a field of business_data, as name=value; repeat for more")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check every row and write none")
	return cmd
}

func openUpload(path, output string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New(path + " is a folder, a pipe or a device; name a file")
	}
	if result, err := os.Stat(output); err == nil && os.SameFile(info, result) {
		return nil, errors.New("-o names the file to import, which the result would replace; name another")
	}
	return os.Open(path)
}
