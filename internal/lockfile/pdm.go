package lockfile

import (
	"cmp"
	"strings"

	"github.com/vulngraph/vulngraph/internal/target"
)

const pdmNewestFormat = 4

func readPDM(src *source, inv *Inventory) error {
	doc, err := parseTOML(src)
	if err != nil {
		return err
	}
	// The first releases kept their metadata in [root].
	metadata := cmp.Or(doc.get("metadata"), doc.get("root"))
	if metadata.get("lock_version") == nil && metadata.get("content_hash") == nil {
		return src.errorf(src.lastLine(), "there is no [metadata] with a lock_version: the file is cut short, or is no PDM lockfile")
	}
	if err := tomlFormatVersion(src, metadata.get("lock_version"), pdmNewestFormat); err != nil {
		return err
	}
	packages, err := tomlPackages(src, doc.get("package"))
	if err != nil {
		return err
	}

	lock := newPyLock(src, inv)
	nodes, err := pdmAdd(lock, packages)
	if err != nil {
		return err
	}
	manifest := readPyproject(src)
	for i, pkg := range packages {
		for dependency := range pkg.get("dependencies").all() {
			if err := pdmLink(lock, nodes[i], dependency, manifest.project); err != nil {
				return err
			}
		}
	}
	// Nothing in this format marks the end, but the manifest shows what should be there.
	if metadata.get("groups").has("default") {
		for dependency := range manifest.shipped.all() {
			req, _ := parsePipRequirement(dependency.text)
			if err := pdmAddIfMissing(lock, req, manifest.project, 0); err != nil {
				return err
			}
		}
	}
	if lock.linkManifest(manifest) {
		inv.deriveDev()
	}
	return nil
}

// pdmAdd returns each package's node. PDM repeats a package for every set of
// extras in use; the repeats share a node.
func pdmAdd(lock *pyLock, packages []*tomlValue) ([]Node, error) {
	type release struct {
		name, version string
		origin        pyOrigin
	}
	releases := make(map[release]Node, len(packages))
	nodes := make([]Node, len(packages))
	for i, pkg := range packages {
		key := release{target.PyPI.Spelling(pkg.str("name")), pkg.str("version"), pdmOrigin(pkg)}
		node, seen := releases[key]
		if !seen {
			var err *Error
			if node, err = lock.addTable(pkg, key.origin); err != nil {
				return nil, err
			}
			releases[key] = node
		}
		nodes[i] = node
		// Any other group may be an extra or for development: only the manifest tells.
		if cmp.Or(pkg.get("groups"), pkg.get("sections")).has("default") {
			lock.inv.Entry(node).Dev = No
		}
	}
	return nodes, nil
}

func pdmOrigin(pkg *tomlValue) pyOrigin {
	for member := range pkg.all() {
		switch member.key {
		case "git", "hg", "svn", "bzr":
			return pyOrigin{gap: GitSource}
		case "path":
			return pyFolderOrigin(member.text)
		case "url":
			return pyOrigin{gap: pyLocationGap(member.text)}
		}
	}
	return pyOrigin{}
}

func pdmLink(lock *pyLock, from Node, dependency *tomlValue, project string) error {
	if dependency.key != "" { // format 2 has a table of ranges
		lock.link(from, pyNeed{name: dependency.key, ranges: pyTableRange(dependency)})
		return nil
	}
	req, _ := parsePipRequirement(strings.TrimPrefix(dependency.text, "-e "))
	if err := pdmAddIfMissing(lock, req, project, dependency.line); err != nil {
		return err
	}
	lock.link(from, pyNeed{name: req.name, ranges: req.specifiers})
	return nil
}

// pdmAddIfMissing makes a gap of a package that is needed everywhere but not
// locked. That is no error, since PDM can be told to leave one out; a file
// that is cut short shows the same way.
func pdmAddIfMissing(lock *pyLock, req pyRequirement, project string, line int) error {
	name := target.PyPI.Spelling(req.name)
	if name == "" || lock.byName[name] != nil || req.conditional || req.location != "" {
		return nil
	}
	switch name {
	case target.PyPI.Spelling(project), "pip", "setuptools", "wheel":
		return nil // the project is never locked, and older releases left out its installers
	}
	if _, err := lock.add(name, "", pyOrigin{gap: NotPinned}, line); err != nil {
		return err
	}
	return nil
}
