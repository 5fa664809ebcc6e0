package cli

import "github.com/spf13/cobra"

func (a *app) policyCommands() []*cobra.Command {
	return []*cobra.Command{
		a.auditCommand(),
		a.evalCommand(),
		a.group("policy", "Write a policy for audit, and show how one is read", a.policyInitCommand(), a.policyExplainCommand()),
	}
}
