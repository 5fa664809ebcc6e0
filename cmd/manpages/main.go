// Manpages writes vulngraph's man pages and shell completions into a folder.
// It is a program of its own so that its libraries do not slow vulngraph's start.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/vulngraph/vulngraph/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./cmd/manpages DIR")
	}
	man, completions := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root := cli.Commands()
	root.DisableAutoGenTag = true
	err := errors.Join(
		os.MkdirAll(man, 0o755),
		os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Source: "vulngraph", Manual: "vulngraph manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "vulngraph.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_vulngraph")),
		root.GenFishCompletionFile(filepath.Join(completions, "vulngraph.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "vulngraph.ps1")),
	)
	if err != nil {
		log.Fatal(err)
	}
}
