package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// refuseEmpty stops an unset shell variable from passing for an absent option,
// which would mean no signature, no policy, or another source of data.
func refuseEmpty(cmd *cobra.Command, _ []string) error {
	if isHook(cmd) {
		return nil // A hook that refuses to run guards nothing.
	}
	for _, option := range []string{"as-of", "base", "extra", "from", "key", "mirror", "offline-dir", "out", "policy", "snapshot", "sources", "to"} {
		if !cmd.Flags().Changed(option) {
			continue
		}
		values, err := cmd.Flags().GetStringArray(option)
		if err != nil {
			values = []string{cmd.Flag(option).Value.String()}
		}
		if len(values) == 0 || slices.Contains(values, "") {
			return usageError(cmd, "--%s was given an empty value", option)
		}
	}
	return nil
}

func isHook(cmd *cobra.Command) bool { return strings.HasPrefix(commandName(cmd), "hook") }

// require marks options that the command has just defined, so it cannot fail.
func require(cmd *cobra.Command, options ...string) {
	for _, option := range options {
		_ = cmd.MarkFlagRequired(option)
	}
}
