package lockfile

import "strings"

const pylockNewestFormat = 1

// readPylock reads pylock.toml (PEP 751).
func readPylock(src *source, inv *Inventory) error {
	doc, err := parseTOML(src)
	if err != nil {
		return err
	}
	version := doc.get("lock-version")
	if version == nil {
		return src.wrongKind(1, "it has no lock-version")
	}
	if err := tomlFormatVersion(src, version, pylockNewestFormat); err != nil {
		return err
	}
	// A later minor version may add a kind of source that would pass for an index here.
	if minor := strings.TrimPrefix(version.text, "1"); strings.Trim(minor, ".0") != "" {
		return src.tooNew(version.line, version.text, "1.0")
	}
	packages, err := tomlPackages(src, doc.get("packages"))
	if err != nil {
		return err
	}
	if doc.get("packages") == nil && doc.get("created-by") == nil {
		return src.errorf(src.lastLine(), "there are no packages and no created-by: the file is cut short")
	}

	lock := newPyLock(src, inv)
	defaults := map[string]bool{"default": true, "main": true}
	for group := range doc.get("default-groups").all() {
		defaults[group.text] = true
	}
	for _, pkg := range packages {
		node, err := lock.addTable(pkg, pylockOrigin(pkg))
		if err != nil {
			return err
		}
		inv.Entry(node).Dev = pylockDev(pkg.str("marker"), defaults)
	}
	for i, pkg := range packages {
		for dependency := range pkg.get("dependencies").all() {
			lock.link(Node(i), pyNeed{name: dependency.str("name"), version: dependency.str("version")})
		}
		for dependency := range pkg.get("tool").get("pdm").get("dependencies").all() {
			req, _ := parsePEP508(dependency.text)
			lock.link(Node(i), pyNeed{name: req.name, ranges: req.specifiers})
		}
	}
	// Edges are optional in this format, so they cannot show that an entry is not shipped.
	lock.linkManifest(readPyproject(src))
	return nil
}

func pylockOrigin(pkg *tomlValue) pyOrigin {
	switch archive := pkg.get("archive"); {
	case pkg.get("vcs") != nil:
		return pyOrigin{gap: GitSource}
	case pkg.get("directory") != nil:
		return pyFolderOrigin(pkg.get("directory").str("path"))
	case archive != nil:
		return pyOrigin{gap: pyLocationGap(archive.str("url"))}
	case pkg.str("version") == "":
		return pyOrigin{gap: NotPinned} // the format only recommends a version
	}
	return pyOrigin{}
}

// pylockDev reads the groups that a marker names: `"test" in dependency_groups`.
func pylockDev(marker string, defaults map[string]bool) Fact {
	if strings.Contains(marker, " not in ") {
		return Unsaid
	}
	if strings.Contains(marker, " in extras") {
		return No
	}
	dev := Unsaid
	for {
		before, after, found := strings.Cut(marker, " in dependency_groups")
		if !found {
			return dev
		}
		before = strings.TrimRight(before, `"' `)
		if defaults[before[strings.LastIndexAny(before, `"'`)+1:]] {
			return No
		}
		dev, marker = Yes, after
	}
}
