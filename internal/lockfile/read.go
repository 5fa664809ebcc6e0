package lockfile

import (
	"io/fs"
	"slices"
)

// reader fills an inventory from a file of one format, in an order that
// depends on the file alone. Its errors are *Error.
type reader struct {
	kind Kind
	read func(src *source, inv *Inventory) error
}

// readers is the table of formats.
func readers() []reader {
	return []reader{
		{NPM, readNPM},
		{Yarn, readYarn},
		{PNPM, readPNPM},
		{Bun, readBun},
		{Cargo, readCargo},
		{Bundler, readBundler},
		{Poetry, readPoetry},
		{UV, readUV},
		{PDM, readPDM},
		{Pipenv, readPipenv},
		{Pylock, readPylock},
		{Requirements, readRequirements},
		{GoMod, readGoMod},
		{GoSum, readGoSum},
		{Composer, readComposer},
		{Pubspec, readPubspec},
		{POM, readPOM},
		{Gradle, readGradle},
		{NuGet, readNuGet},
		{Mix, readMix},
		{Swift, readSwift},
		{CycloneDX, readCycloneDX},
		{SPDX, readSPDX},
	}
}

// Kinds lists the formats that are read.
func Kinds() []Kind {
	all := readers()
	kinds := make([]Kind, len(all))
	for i, format := range all {
		kinds[i] = format.kind
	}
	return kinds
}

// Read reads the file at a slash path, and those it refers to, from fsys. It
// returns every entry or an *Error, never a part.
func Read(fsys fs.FS, name string, kind Kind) (*Inventory, error) {
	all := readers()
	index := slices.IndexFunc(all, func(r reader) bool { return r.kind == kind })
	if index < 0 {
		return nil, &Error{Path: name, Cause: "no reader for the format " + string(kind), Hint: "name one of the formats in `vulngraph capabilities` with --as"}
	}
	files := &session{fsys: fsys, kind: kind, listed: map[string]bool{}}
	src, err := files.load(name, 0)
	if err != nil {
		return nil, err
	}
	if kind.lineBased() {
		if err := src.refuseLongLines(); err != nil {
			return nil, err
		}
	}
	inv := &Inventory{Path: name, Kind: kind}
	err = all[index].read(src, inv)
	switch {
	case len(inv.Entries) > MaxEntries:
		return nil, src.overLimit(0, "entries", MaxEntries)
	case len(inv.Edges) > MaxEdges:
		return nil, src.overLimit(0, "dependencies between entries", MaxEdges)
	case err != nil:
		return nil, err
	}
	inv.Sources = files.sources
	return inv, nil
}
