package cli

import "github.com/spf13/cobra"

func (a *app) releaseCommands() []*cobra.Command {
	return []*cobra.Command{
		a.updateCommand(),
		a.statusCommand(),
		a.group("data", "Make, check and publish data releases",
			a.dataFetchCommand(), a.dataBuildCommand(), a.dataVerifyCommand(), a.dataPublishCommand(), a.dataKeygenCommand()),
	}
}
