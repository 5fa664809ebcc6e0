//go:build unix

package main

import (
	"archive/zip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

func (b *bench) build() {
	heading("`data build`", "Sources", "Decompressing alone", "Build", "Ratio", "Peak", "Snapshot", "Archive")
	for _, c := range []struct {
		name, sources string
		runs          int
	}{
		{"The corpus, without licences", b.withoutLicences(b.feeds()), 5},
		{"The corpus", b.feeds(), 3},
		{"Real size", b.realFeeds(), 1},
	} {
		out := b.scratch("release")
		build := b.at(b.home, "data", "build", "--sources", c.sources, "--out", out)
		var builds, baselines []cost
		for range c.runs {
			state, wall := build.run(nil)
			builds = append(builds, cost{wall: wall, peakBytes: peakBytes(state)})
			baselines = append(baselines, cost{wall: decompress(c.sources)})
		}
		wall := func(c cost) time.Duration { return c.wall }
		built, baseline := median(builds, wall), median(baselines, wall)
		snapshot, archive := releaseSizes(out)
		row(c.name, duration(baseline), duration(built), ratio(built, baseline),
			megabytes(median(builds, func(c cost) int64 { return c.peakBytes })), megabytes(snapshot), megabytes(archive))
	}
}

// withoutLicences returns a folder of links to every source but LicenseDB.
func (b *bench) withoutLicences(sources string) string {
	dir := b.scratch("without-licences")
	entries, err := os.ReadDir(sources)
	must(err)
	for _, entry := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.Name() == "licensedb" }) {
		must(os.Symlink(filepath.Join(sources, entry.Name()), filepath.Join(dir, entry.Name())))
	}
	return dir
}

// decompress times Go's standard library, on one core, as it unpacks every source and keeps nothing.
func decompress(sources string) time.Duration {
	var paths []string
	for _, pattern := range []string{"*/*", "osv/*/*"} {
		found, err := fs.Glob(os.DirFS(sources), pattern)
		must(err)
		paths = append(paths, found...)
	}
	start := time.Now()
	for _, path := range paths {
		switch path = filepath.Join(sources, path); {
		case strings.HasSuffix(path, ".gz"):
			gunzip(io.Discard, path)
		case strings.HasSuffix(path, ".zip"):
			archive, err := zip.OpenReader(path)
			must(err)
			for _, file := range archive.File {
				entry, err := file.Open()
				must(err)
				_, err = io.Copy(io.Discard, entry)
				must(err)
				must(entry.Close())
			}
			must(archive.Close())
		}
	}
	return time.Since(start)
}

func releaseSizes(dir string) (snapshot, archive int64) {
	text, err := os.ReadFile(filepath.Join(dir, "manifest.json"))
	must(err)
	type file struct {
		Size int64 `json:"size"`
	}
	var manifest struct {
		Snapshot file   `json:"snapshot"`
		Files    []file `json:"files"`
	}
	must(json.Unmarshal(text, &manifest))
	return manifest.Snapshot.Size, manifest.Files[0].Size
}
