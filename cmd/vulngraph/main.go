// Vulngraph checks advisories, packages and lockfiles against an offline snapshot
// of public vulnerability data.
package main

import (
	"context"
	"os"

	"github.com/vulngraph/vulngraph/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), cli.ProcessEnv()))
}
