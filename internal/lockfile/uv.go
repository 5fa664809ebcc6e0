package lockfile

import (
	"cmp"
	"strings"

	"github.com/vulngraph/vulngraph/internal/target"
)

// uv raises `revision` for changes that older readers can ignore, and `version` for the rest.
const uvNewestFormat = 1

func readUV(src *source, inv *Inventory) error {
	doc, err := parseTOML(src)
	if err != nil {
		return err
	}
	// Early releases called packages distributions.
	list, manifest := cmp.Or(doc.get("package"), doc.get("distribution")), doc.get("manifest")
	if doc.get("version") == nil || list == nil && doc.get("requires-python") == nil {
		return src.wrongKind(1, "it does not start with uv's version and requires-python")
	}
	if err := tomlFormatVersion(src, doc.get("version"), uvNewestFormat); err != nil {
		return err
	}
	packages, err := tomlPackages(src, list)
	if err != nil {
		return err
	}

	members := map[string]bool{}
	for member := range manifest.get("members").all() {
		members[member.text] = true
	}
	lock := newPyLock(src, inv)
	rooted := manifest != nil || len(packages) == 0
	for _, pkg := range packages {
		if pkg.get("source") == nil {
			return src.errorf(pkg.line, "package %q has no source", pkg.str("name"))
		}
		origin := uvOrigin(pkg.get("source"))
		origin.own = origin.own || origin.gap == PathSource && members[pkg.str("name")]
		rooted = rooted || origin.gap == PathSource
		if _, err := lock.addTable(pkg, origin); err != nil {
			return err
		}
	}
	for member := range manifest.get("members").all() {
		if lock.byName[target.PyPI.Spelling(member.text)] == nil {
			return src.errorf(member.line, "workspace member %q is not listed: the file is cut short or badly merged", member.text)
		}
	}
	for i, pkg := range packages {
		if err := uvLinkPackage(lock, Node(i), pkg); err != nil {
			return err
		}
	}
	if !rooted && doc.get("package") != nil {
		return src.errorf(src.lastLine(), "the project itself is not listed: the file is cut short or badly merged")
	}
	uvLinkManifest(lock, manifest)
	if manifest != nil || inv.hasFirstParty() {
		inv.deriveDirect()
		inv.deriveDev()
	}
	return nil
}

func uvOrigin(source *tomlValue) pyOrigin {
	// Early releases wrote "kind+location" in place of { kind = "location" }.
	kind, location, _ := strings.Cut(source.text, "+")
	for member := range source.all() {
		if member.key != "subdirectory" {
			kind, location = member.key, member.text
		}
	}
	switch kind {
	case "registry":
		if pyLocationGap(location) == PathSource {
			return pyOrigin{gap: PathSource} // a folder of wheels
		}
		return pyOrigin{}
	case "git":
		return pyOrigin{gap: GitSource}
	case "url", "direct":
		return pyOrigin{gap: URLSource}
	case "editable", "virtual", "directory", "path":
		return pyFolderOrigin(location)
	}
	return pyOrigin{gap: UnknownSource}
}

func uvLinkPackage(lock *pyLock, from Node, pkg *tomlValue) error {
	link := func(list *tomlValue, ranges map[string]string, dev bool) error {
		for dependency := range list.all() {
			name := dependency.str("name")
			if !lock.link(from, pyNeed{name: name, version: dependency.str("version"), ranges: ranges[name], dev: dev}) {
				return lock.src.errorf(dependency.line, "%s depends on %q, which the file does not list: it is cut short or badly merged", pkg.str("name"), name)
			}
		}
		return nil
	}
	metadata := pkg.get("metadata")
	ranges := uvRanges(metadata.get("requires-dist"))
	if err := link(pkg.get("dependencies"), ranges, false); err != nil {
		return err
	}
	for extra := range pkg.get("optional-dependencies").all() {
		if err := link(extra, ranges, false); err != nil {
			return err
		}
	}
	for group := range cmp.Or(pkg.get("dev-dependencies"), pkg.get("dependency-groups")).all() {
		if err := link(group, uvRanges(metadata.get("requires-dev").get(group.key)), true); err != nil {
			return err
		}
	}
	return nil
}

// uvRanges returns the declared range for each name. A name with different
// ranges under different markers has no single one.
func uvRanges(requirements *tomlValue) map[string]string {
	if requirements == nil {
		return nil
	}
	ranges := make(map[string]string, requirements.size)
	for requirement := range requirements.all() {
		name, specifier := requirement.str("name"), cmp.Or(requirement.str("specifier"), "*")
		if earlier, seen := ranges[name]; seen && earlier != specifier {
			specifier = ""
		}
		ranges[name] = specifier
	}
	return ranges
}

// uvLinkManifest links the requirements of a script, or of a workspace whose root is no package.
func uvLinkManifest(lock *pyLock, manifest *tomlValue) {
	link := func(list *tomlValue, dev bool) {
		for requirement := range list.all() {
			lock.link(Root, pyNeed{name: requirement.str("name"), ranges: requirement.str("specifier"), dev: dev})
		}
	}
	link(manifest.get("requirements"), false)
	for group := range manifest.get("dependency-groups").all() {
		link(group, true)
	}
}
