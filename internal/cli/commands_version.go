package cli

import "github.com/spf13/cobra"

func (a *app) versionCommands() []*cobra.Command {
	return []*cobra.Command{}
}
