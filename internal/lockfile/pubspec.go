package lockfile

import (
	"cmp"

	"github.com/vulngraph/vulngraph/internal/lockfile/yamltree"
	"github.com/vulngraph/vulngraph/internal/target"
)

// readPubspec reads Dart's pubspec.lock, which has no format version and no edges.
func readPubspec(src *source, inv *Inventory) error {
	documents, err := src.yamlDocuments()
	if err != nil {
		return err
	}
	for _, document := range documents {
		if document.Get("packages") == nil && document.Get("sdks") == nil {
			return src.wrongKind(document.Line(), `it has no "packages"`)
		}
		if err := src.yamlSections(document, "packages"); err != nil {
			return err
		}
		for pkg := range document.Get("packages").Children() {
			if err := addPubPackage(src, inv, pkg); err != nil {
				return err
			}
		}
	}
	return nil
}

func addPubPackage(src *source, inv *Inventory, pkg yamltree.Value) error {
	name, version, origin := pkg.Key(), pkg.Get("version").Text(), pkg.Get("source").Text()
	if name == "" || version == "" || origin == "" {
		return src.errorf(pkg.Line(), "entry %.100q lacks its source or version: the file is truncated or damaged", name)
	}
	var node Node
	switch origin {
	case "hosted":
		node = inv.Pinned(target.Pub, cmp.Or(pkg.Get("description").Get("name").Text(), name), version, pkg.Line())
	case "git":
		node = inv.Unchecked(target.Pub, name, "", GitSource, pkg.Line())
	case "path":
		node = inv.Unchecked(target.Pub, name, "", PathSource, pkg.Line())
	case "sdk":
		node = inv.Unchecked(target.Pub, name, "", SDKSource, pkg.Line())
	default:
		node = inv.Unchecked(target.Pub, name, "", UnknownSource, pkg.Line())
	}
	switch entry := inv.Entry(node); pkg.Get("dependency").Text() {
	case "direct main":
		entry.Direct, entry.Dev = Yes, No
	case "direct dev":
		// Dev stays unsaid: a shipped package may need it too, and the file would not tell.
		entry.Direct = Yes
	case "direct overridden":
		entry.Direct = Yes
	case "transitive":
		entry.Direct = No
	}
	return nil
}
