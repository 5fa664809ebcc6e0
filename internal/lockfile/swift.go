package lockfile

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/vulngraph/vulngraph/internal/target"
)

const swiftNewest = 3

// readSwift reads Package.resolved. Version 1 keeps its pins under "object";
// 2 and 3 keep them at the top. None records who needs a package.
func readSwift(src *source, inv *Inventory) error {
	doc := src.json()
	version, versionLine, hasPins := "", 1, false
	var incomplete *Error
	readPins := func() {
		hasPins = true
		for range doc.elements() {
			if line := doc.nextLine(); !readSwiftPin(doc, line).addTo(inv) && incomplete == nil {
				incomplete = src.errorf(line, "a pin has neither a location nor a name")
			}
		}
	}
	for key := range doc.members() {
		switch key {
		case "version":
			versionLine, version = doc.line(), doc.scalar()
		case "pins":
			readPins()
		case "object":
			for field := range doc.members() {
				if field == "pins" {
					readPins()
				}
			}
		}
	}
	// The version comes last in the file, and explains any other fault.
	switch number, _ := strconv.Atoi(version); {
	case number > swiftNewest:
		return src.tooNew(versionLine, version, strconv.Itoa(swiftNewest))
	case doc.finish() != nil:
		return doc.finish()
	case number < 1 || !hasPins:
		return src.wrongKind(1, `it lacks "version" or "pins"`)
	case incomplete != nil:
		return incomplete
	}
	return nil
}

type swiftPin struct {
	identity, kind, location  string
	version, branch, revision string
	line                      int
}

func readSwiftPin(doc *jsonReader, line int) swiftPin {
	pin := swiftPin{line: line}
	for key := range doc.members() {
		switch key {
		case "identity", "package":
			pin.line, pin.identity = doc.line(), doc.string()
		case "kind":
			pin.kind = doc.string()
		case "location", "repositoryURL":
			pin.location = doc.string()
		case "state":
			for field := range doc.members() {
				switch field {
				case "version":
					pin.version = doc.string()
				case "branch":
					pin.branch = doc.string()
				case "revision":
					pin.revision = doc.string()
				}
			}
		}
	}
	return pin
}

// addTo reports false for a pin that names nothing.
func (p swiftPin) addTo(inv *Inventory) bool {
	asked := cmp.Or(p.version, p.branch, p.revision)
	hasAddress := target.SwiftURL.Spelling(p.location) != ""
	switch {
	case p.identity == "" && !hasAddress:
		return false
	case p.kind == "localSourceControl", strings.HasPrefix(p.location, "/"), strings.HasPrefix(p.location, "."), strings.HasPrefix(p.location, "file:"):
		inv.Unchecked(target.SwiftURL, cmp.Or(p.identity, p.location), asked, PathSource, p.line)
	case !hasAddress, p.kind != "" && p.kind != "remoteSourceControl":
		// Advisories name repositories, and a registry's pin has none.
		inv.Unchecked(target.SwiftURL, cmp.Or(p.identity, p.location), asked, UnknownSource, p.line)
	case p.version == "":
		inv.Unchecked(target.SwiftURL, p.location, asked, GitSource, p.line)
	default:
		inv.Pinned(target.SwiftURL, p.location, p.version, p.line)
	}
	return true
}
