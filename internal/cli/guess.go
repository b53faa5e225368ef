package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"example.com/schedulerd/ingest/convert"
)

// guessOutput is what guess prints. Each part runs as it is.
type guessOutput struct {
	Config      string `json:"config"`
	CreateTable string `json:"create_table"`
}

func guessCommand(a *app) *cobra.Command {
	var flags formatFlags
	var table, only string
	cmd := &cobra.Command{
		Use:   "guess FILE",
		Short: "Print a feed's config and a CREATE TABLE for a sample file",
		Example: `  schedulerd guess stations.csv --only config > schedulerd.yaml
  schedulerd guess stations.csv --only table | mysql ops`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := flags.format()
			if err != nil {
				return err
			} else if only != "" && only != "config" && only != "table" {
				return usagef("--only %q is not config or table", only)
			}
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			guessed, err := convert.Guess(cmd.Context(), path, format)
			if err != nil {
				return inFile(args[0], err)
			}
			if table == "" {
				table = tableNameFor(path)
			}
			return a.printGuess(guessOutput{guessedConfig(guessed, table, path), guessedTable(guessed, table)}, only)
		},
	}
	cmd.Flags().StringVar(&table, "table", "", "the `NAME` of the table and the feed (default: from the file's)")
	cmd.Flags().StringVar(&only, "only", "", "print only this `PART`: config or table")
	flags.addTo(cmd)
	return cmd
}

func (a *app) printGuess(out guessOutput, only string) error {
	if a.json {
		return a.printJSON(out)
	}
	text := out.Config + "\n" + out.CreateTable
	switch only {
	case "config":
		text = out.Config
	case "table":
		text = out.CreateTable
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}

var (
	dateInName   = regexp.MustCompile(`\d{4}-?\d\d-?\d\d\d*`)
	notTableName = regexp.MustCompile(`[^a-z0-9]+`)
)

// tableNameFor makes hw4g of HW4G_202701010000.csv.gz.
func tableNameFor(path string) string {
	base, _, _ := strings.Cut(strings.ToLower(filepath.Base(path)), ".")
	name := strings.Trim(notTableName.ReplaceAllString(dateInName.ReplaceAllString(base, ""), "_"), "_")
	if name == "" || name[0] <= '9' {
		name = strings.TrimSuffix("sample_"+name, "_")
	}
	return fmt.Sprintf("%.60s", name)
}

// guessedTable writes SQL that MySQL, MariaDB and SQLite all accept.
func guessedTable(g *convert.Guessed, table string) string {
	quote := func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
	var lines []string
	for _, column := range g.Columns {
		line := quote(column.Name) + " " + guessedType(column)
		if column.Name == g.Key {
			line += " NOT NULL PRIMARY KEY"
		}
		lines = append(lines, line)
	}
	if schema, name, qualified := strings.Cut(table, "."); qualified {
		table = quote(schema) + "." + quote(name)
	} else {
		table = quote(table)
	}
	// SQLite takes the character set for a comment.
	return fmt.Sprintf("CREATE TABLE %s (\n  %s\n) /*!40101 DEFAULT CHARSET=utf8mb4 */;\n", table, strings.Join(lines, ",\n  "))
}

func guessedType(c convert.Column) string {
	name := map[convert.Type]string{
		convert.Text: "LONGTEXT", convert.Integer: "BIGINT", convert.Bool: "BOOLEAN", convert.Double: "DOUBLE",
		convert.Date: "DATE", convert.DateTime: "DATETIME", convert.Time: "TIME",
	}[c.Type]
	switch {
	case c.Type == convert.Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", c.Precision, c.Scale)
	case c.MaxChars > 0:
		return fmt.Sprintf("VARCHAR(%d)", c.MaxChars)
	case c.Scale > 0:
		return fmt.Sprintf("%s(%d)", name, c.Scale)
	}
	return name
}
