package cli

import "github.com/spf13/cobra"

func (a *app) licenseCommands() []*cobra.Command {
	return []*cobra.Command{a.licenseCommand()}
}
