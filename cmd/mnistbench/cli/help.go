package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/internal/console"
)

// examples lays command lines out for the help.
func examples(lines ...string) string {
	return "  mnistbench " + strings.Join(lines, "\n  mnistbench ")
}

// fitHelp wraps the flags' descriptions, of root and all its commands.
func fitHelp(root *cobra.Command) {
	wrapped := fmt.Sprintf(".FlagUsagesWrapped %d ", console.Width)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", wrapped))
}
