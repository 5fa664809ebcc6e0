package lockfile

import (
	"strings"

	"github.com/vulngraph/vulngraph/internal/target"
)

const cargoNewestFormat = 4

// cargoID is how one package refers to another. Format 1 writes all three
// parts; later formats write only as many as tell the packages apart.
type cargoID struct{ name, version, source string }

// readCargo reads Cargo.lock. [[patch.unused]] records overrides that the
// build does not use; they are no dependencies and add nothing.
func readCargo(src *source, inv *Inventory) error {
	doc, err := parseTOML(src)
	if err != nil {
		return err
	}
	if err := tomlFormatVersion(src, doc.get("version"), cargoNewestFormat); err != nil {
		return err
	}
	if doc.get("requires-python") != nil || doc.get("metadata").get("content-hash") != nil || doc.get("metadata").get("content_hash") != nil {
		return src.wrongKind(1, "it locks Python packages")
	}
	packages, err := tomlPackages(src, doc.get("package"))
	if err != nil {
		return err
	}
	// Until 2017 the project had a table of its own.
	if root := doc.get("root"); root.str("name") != "" {
		packages = append(packages, root)
	}
	if len(packages) == 0 {
		return src.wrongKind(1, "it has no [[package]]")
	}

	nodes := make(map[cargoID]Node, 3*len(packages))
	for _, pkg := range packages {
		id := cargoID{pkg.str("name"), pkg.str("version"), pkg.str("source")}
		if id.version == "" {
			return src.errorf(pkg.line, "package %q has no version", id.name)
		}
		if id.source == "" && (pkg.get("source") != nil || pkg.get("checksum") != nil) {
			return src.errorf(pkg.line, "package %q has lost its source", id.name)
		}
		node := cargoAdd(inv, id, pkg.get("name").line)
		id.source, _, _ = strings.Cut(id.source, "#")
		for _, key := range [...]cargoID{{name: id.name}, {name: id.name, version: id.version}, id} {
			// A reference with no source prefers the workspace's own package.
			if _, taken := nodes[key]; !taken || id.source == "" {
				nodes[key] = node
			}
		}
	}
	for i, pkg := range packages {
		if err := cargoLink(src, inv, Node(i), pkg, nodes); err != nil {
			return err
		}
	}
	inv.deriveDirect()
	return nil
}

func cargoAdd(inv *Inventory, id cargoID, line int) Node {
	switch {
	case id.source == "":
		return inv.FirstParty(target.CratesIO, id.name, line)
	case cargoIsCratesIO(id.source):
		return inv.Pinned(target.CratesIO, id.name, id.version, line)
	}
	return inv.Unchecked(target.CratesIO, id.name, "", cargoGap(id.source), line)
}

// cargoIsCratesIO knows the public index and its copies by name. Any other
// registry has names of its own, which crates.io's advisories do not describe.
func cargoIsCratesIO(source string) bool {
	protocol, address, _ := strings.Cut(source, "+")
	address = strings.TrimSuffix(strings.TrimSuffix(address, "/"), ".git")
	return (protocol == "registry" || protocol == "sparse") &&
		(strings.HasSuffix(address, "/crates.io-index") || strings.HasSuffix(address, "/index.crates.io"))
}

func cargoGap(source string) GapReason {
	switch protocol, _, _ := strings.Cut(source, "+"); protocol {
	case "git":
		return GitSource
	case "", "path":
		return PathSource
	}
	return UnknownSource
}

func cargoLink(src *source, inv *Inventory, from Node, pkg *tomlValue, nodes map[cargoID]Node) error {
	link := func(reference *tomlValue) error {
		id := parseCargoID(reference.text)
		to, found := nodes[id]
		if !found && strings.HasPrefix(id.source, "git+") {
			// Formats differ in how they escape a branch name.
			to, found = nodes[cargoID{name: id.name, version: id.version}]
			found = found && inv.Entry(to).Gap == GitSource
		}
		if !found {
			return src.errorf(reference.line, "%s depends on %q, which the file does not list: it is cut short or badly merged", pkg.str("name"), reference.text)
		}
		inv.Link(from, to, "")
		return nil
	}
	for reference := range pkg.get("dependencies").all() {
		if err := link(reference); err != nil {
			return err
		}
	}
	replacement := pkg.get("replace")
	if replacement == nil {
		return nil
	}
	// Under [replace], other code is built in this package's name.
	if entry, by := inv.Entry(from), parseCargoID(replacement.text); entry.Status == Pinned && !cargoIsCratesIO(by.source) {
		entry.Status, entry.Gap, entry.Version = Unchecked, cargoGap(by.source), ""
	}
	return link(replacement)
}

func parseCargoID(text string) cargoID {
	name, rest, _ := strings.Cut(text, " ")
	version, source, _ := strings.Cut(rest, " ")
	source, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(source, "("), ")"), "#")
	return cargoID{name, version, source}
}
