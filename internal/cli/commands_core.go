package cli

import "github.com/spf13/cobra"

func (a *app) coreCommands() []*cobra.Command {
	return []*cobra.Command{a.checkCommand(), a.demoCommand(), a.capabilitiesCommand(), a.schemaCommand()}
}
