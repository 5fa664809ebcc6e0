package lockfile

const poetryNewestFormat = 2

// readPoetry reads poetry.lock. Files from before Poetry 1.1 state no lock-version.
func readPoetry(src *source, inv *Inventory) error {
	doc, err := parseTOML(src)
	if err != nil {
		return err
	}
	metadata := doc.get("metadata")
	if err := tomlFormatVersion(src, metadata.get("lock-version"), poetryNewestFormat); err != nil {
		return err
	}
	packages, err := tomlPackages(src, doc.get("package"))
	if err != nil {
		return err
	}
	if metadata.get("content-hash") == nil && metadata.get("lock-version") == nil {
		return src.errorf(src.lastLine(), "the closing [metadata] table is missing: the file is cut short, or is no Poetry lockfile")
	}

	lock := newPyLock(src, inv)
	for _, pkg := range packages {
		node, err := lock.addTable(pkg, poetryOrigin(pkg.get("source")))
		if err != nil {
			return err
		}
		inv.Entry(node).Dev = poetryDev(pkg)
	}
	for i, pkg := range packages {
		// A requirement whose marker cannot hold is written but not locked.
		for dependency := range pkg.get("dependencies").all() {
			lock.link(Node(i), pyNeed{name: dependency.key, ranges: pyTableRange(dependency)})
		}
	}
	if lock.linkManifest(readPyproject(src)) {
		inv.deriveDev()
	}
	return nil
}

func poetryOrigin(source *tomlValue) pyOrigin {
	switch source.str("type") {
	case "", "legacy", "pypi", "PyPI":
		if source == nil || source.isTable() {
			return pyOrigin{}
		}
	case "git", "hg":
		return pyOrigin{gap: GitSource}
	case "directory", "file":
		return pyFolderOrigin(source.str("url"))
	case "url":
		return pyOrigin{gap: URLSource}
	}
	return pyOrigin{gap: UnknownSource}
}

// poetryDev reads groups (since Poetry 2) or category (until 1.5). The
// releases between record neither.
func poetryDev(pkg *tomlValue) Fact {
	if groups := pkg.get("groups"); groups.isArray() && groups.size > 0 {
		return Known(!groups.has("main"))
	}
	if category := pkg.str("category"); category != "" {
		return Known(category != "main")
	}
	return Unsaid
}
