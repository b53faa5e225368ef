package cli

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
)

var rewriteCommandsPage = flag.Bool("rewrite-commands-page", false, "write the commands' help into docs/commands.md")

const (
	commandsPage  = "../../docs/commands.md"
	generatedMark = "<!-- The rest is written by: go test ./internal/cli -run CommandsPage -rewrite-commands-page -->\n"
)

func TestTheCommandsPageMatchesTheHelp(t *testing.T) {
	page, err := os.ReadFile(commandsPage)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), generatedMark)
	want := introduction + generatedMark + describeCommands(rootCommand(&app{stdout: io.Discard, stderr: io.Discard}))
	if *rewriteCommandsPage {
		if err := os.WriteFile(commandsPage, []byte(want), 0o600); err != nil { //nolint:gosec // The path is a constant.
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(page), want); diff != "" {
		t.Errorf("%s%s", generatedMark, diff)
	}
}

func describeCommands(root *cobra.Command) string {
	var index, sections strings.Builder
	index.WriteString("\n| Command | Does |\n|---|---|\n")
	for _, group := range root.Groups() {
		fmt.Fprintf(&sections, "\n## %s\n", group.ID)
		for _, cmd := range leaves(root) {
			if cmd.GroupID == group.ID || cmd.Parent().GroupID == group.ID {
				name := strings.TrimPrefix(cmd.CommandPath(), "schedulerd ")
				fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), cmd.Short)
				fmt.Fprintf(&sections, "\n### %s\n\n%s", name, describeCommand(cmd))
			}
		}
	}
	return index.String() + sections.String()
}

func leaves(cmd *cobra.Command) (all []*cobra.Command) {
	if !cmd.HasSubCommands() {
		return []*cobra.Command{cmd}
	}
	for _, child := range cmd.Commands() {
		all = append(all, leaves(child)...)
	}
	return all
}

func describeCommand(cmd *cobra.Command) string {
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	text := fmt.Sprintf("%s\n\n```text\n%s\n%s```\n", about, cmd.UseLine(), cmd.NonInheritedFlags().FlagUsages())
	if cmd.Example != "" {
		text += "\n```sh" + strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n") + "\n```\n"
	}
	return text
}
