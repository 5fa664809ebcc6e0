package check

import (
	"errors"
	"strconv"
	"strings"

	"github.com/vulngraph/vulngraph/internal/lockfile"
	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/target"
	"github.com/vulngraph/vulngraph/internal/version"
)

// maxRequirement bounds what a gap's message quotes from a file.
const maxRequirement = 120

// versionGap says why a version cannot be compared with advisories, if it cannot.
func versionGap(pkg target.Package) lockfile.GapReason {
	_, err := pkg.Ecosystem.Scheme().Parse(pkg.Version)
	switch {
	case pkg.Version == "", errors.Is(err, version.ErrRange):
		return lockfile.NotPinned
	case err != nil:
		return lockfile.UnorderedVersion
	case hasThreeParts(pkg) && releaseParts(pkg.Version) < 3:
		return lockfile.NotPinned // "4.17" stands for any 4.17.x
	}
	return ""
}

func releaseParts(text string) int {
	if end := strings.IndexAny(text, "-+"); end >= 0 {
		text = text[:end]
	}
	return strings.Count(text, ".") + 1
}

// hasThreeParts reports whether every release of the package has a major, minor and patch number.
func hasThreeParts(pkg target.Package) bool {
	switch pkg.Ecosystem {
	case target.NPM, target.CratesIO, target.Hex, target.Pub, target.GitHubActions:
		return true
	case target.Go:
		return !pkg.IsToolchain() // Go 1.20 was a release
	}
	return false
}

// isFromRegistry reports whether a package with this gap is still the
// registry's package of that name, only at a version that is not known.
func isFromRegistry(gap lockfile.GapReason) bool {
	switch gap {
	case "", lockfile.NotPinned, lockfile.UnorderedVersion, lockfile.UnresolvedValue:
		return true
	}
	return false
}

// describeGap takes a package whose Version is what was asked for.
func describeGap(reason lockfile.GapReason, pkg target.Package) *Gap {
	var message string
	switch reason {
	case lockfile.GitSource:
		message = "comes from a git repository"
	case lockfile.PathSource:
		message = "comes from a local path"
	case lockfile.URLSource:
		message = "comes from a URL"
	case lockfile.SDKSource:
		message = "ships with a toolchain or runtime"
	case lockfile.NotPinned:
		message = "is not pinned to one version"
	case lockfile.UnresolvedValue:
		message = "needs a parent, variable or include that is not at hand"
	case lockfile.NoPackageURL:
		message = "has no package URL with a version"
	case lockfile.UnorderedVersion:
		message = "has a version that cannot be compared with advisories"
	case lockfile.EcosystemMissing:
		return &Gap{Code: reason, Message: "the snapshot does not cover the ecosystem " + strconv.Quote(string(pkg.Ecosystem))}
	default:
		message = "comes from a source that no advisories cover"
	}
	if pkg.Version != "" {
		message += ": " + safetext.Line(withoutSecrets(pkg.Version), maxRequirement)
	}
	return &Gap{Code: reason, Message: message}
}

// withoutSecrets drops an address's user, password and query, where tokens are kept.
func withoutSecrets(requirement string) string {
	scheme, address, isAddress := strings.Cut(requirement, "://")
	if !isAddress {
		return requirement
	}
	address, _, _ = strings.Cut(address, "?")
	host, _, _ := strings.Cut(address, "/")
	return scheme + "://" + address[strings.LastIndexByte(host, '@')+1:]
}
