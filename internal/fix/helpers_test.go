package fix_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/compile"
	"github.com/vulngraph/vulngraph/internal/feed"
	"github.com/vulngraph/vulngraph/internal/snapshot"
)

// newChecker builds a snapshot of the OSV feeds that sources holds.
func newChecker(t *testing.T, sources fs.FS) *check.Checker {
	t.Helper()
	feeds := slices.DeleteFunc(feed.Catalog(), func(source feed.Source) bool {
		_, err := fs.Stat(sources, source.Path)
		return err != nil || filepath.Base(source.Path) != "all.zip"
	})
	file, err := os.Create(filepath.Join(t.TempDir(), "snapshot"))
	must(t, err)
	_, err = compile.Build(t.Context(), compile.Input{Sources: sources, Feeds: feeds, ScratchDir: t.TempDir()}, file)
	must(t, err)
	must(t, file.Close())
	opened, err := snapshot.Open(file.Name())
	must(t, err)
	t.Cleanup(func() { opened.Close() })
	return check.New(opened, check.Conditions{})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
