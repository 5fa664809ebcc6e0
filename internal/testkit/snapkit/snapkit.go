// Package snapkit builds snapshots for tests.
package snapkit

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/vulngraph/vulngraph/internal/demo"
	"github.com/vulngraph/vulngraph/internal/snapshot"
	"github.com/vulngraph/vulngraph/internal/testkit"
)

// Sample returns a snapshot of the demo's sample.
func Sample(t testing.TB) *snapshot.Snapshot {
	t.Helper()
	sources, err := demo.Sources()
	must(t, err)
	return Build(t, sources)
}

// Sources lays out OSV records, given as JSON, beside the sample's other feeds.
func Sources(t testing.TB, records ...string) fstest.MapFS {
	t.Helper()
	sources, err := demo.Sources()
	must(t, err)
	maps.DeleteFunc(sources, func(path string, _ *fstest.MapFile) bool { return strings.HasPrefix(path, "osv/") })
	texts := make([][]byte, len(records))
	for i, record := range records {
		texts[i] = []byte(record)
	}
	archives, err := demo.PackOSV(texts)
	must(t, err)
	maps.Copy(sources, archives)
	return sources
}

// Records returns a snapshot of Sources.
func Records(t testing.TB, records ...string) *snapshot.Snapshot {
	t.Helper()
	return Build(t, Sources(t, records...))
}

// Build returns a snapshot of every source that a folder holds.
func Build(t testing.TB, sources fs.FS) *snapshot.Snapshot {
	t.Helper()
	snap, err := demo.Compile(t.Context(), sources)
	must(t, err)
	return snap
}

var corpus struct {
	sync.Once
	snapshot *snapshot.Snapshot
	err      error
}

// Corpus returns a snapshot of the corpus's feeds, built once for a test binary. Do not close it.
func Corpus(t testing.TB) *snapshot.Snapshot {
	t.Helper()
	feeds := testkit.Corpus(t, "feeds")
	corpus.Do(func() { corpus.snapshot, corpus.err = demo.Compile(context.Background(), os.DirFS(feeds)) })
	must(t, corpus.err)
	return corpus.snapshot
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
