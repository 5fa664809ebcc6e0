package lockfile

import (
	"io/fs"
	"slices"
	"strings"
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

// Read reads one file from fsys. To read several, use a Tree.
func Read(fsys fs.FS, name string, kind Kind) (*Inventory, error) {
	return NewTree(fsys).Read(name, kind)
}

// Read reads the file at a slash path, and those it refers to. It returns
// every entry or an *Error, never a part. Files may share an error, so it must not be changed.
func (t *Tree) Read(name string, kind Kind) (inv *Inventory, err error) {
	all := readers()
	index := slices.IndexFunc(all, func(r reader) bool { return r.kind == kind })
	if index < 0 {
		return nil, &Error{Path: name, Cause: "no reader for the format " + string(kind), Hint: "name one of the formats in `vulngraph capabilities` with --as"}
	}
	src, err := t.newSession(kind).load(name, 0)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(src.text) == "" {
		return nil, src.empty()
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case overflow:
			inv, err = nil, src.overLimit(0, cause.what, cause.limit)
		default:
			panic(cause)
		}
	}()
	inv = &Inventory{Path: name, Kind: kind}
	if err := all[index].read(src, inv); err != nil {
		return nil, err
	}
	inv.Sources = src.sources
	return inv, nil
}
