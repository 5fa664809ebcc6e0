// Package target knows how things to check are spelled: ecosystems, package
// names, coordinates, package URLs and advisory ids.
package target

import (
	"strings"

	"github.com/vulngraph/vulngraph/internal/version"
)

// Ecosystem is a package registry, spelled as in OSV. A value outside the
// constants below names an ecosystem that this program has no rules for.
type Ecosystem string

// The ecosystems that a snapshot can cover.
const (
	GitHubActions Ecosystem = "GitHub Actions"
	Go            Ecosystem = "Go"
	Hex           Ecosystem = "Hex"
	Maven         Ecosystem = "Maven"
	NuGet         Ecosystem = "NuGet"
	Packagist     Ecosystem = "Packagist"
	Pub           Ecosystem = "Pub"
	PyPI          Ecosystem = "PyPI"
	RubyGems      Ecosystem = "RubyGems"
	SwiftURL      Ecosystem = "SwiftURL"
	CratesIO      Ecosystem = "crates.io"
	NPM           Ecosystem = "npm"
)

// Ecosystems lists the known ecosystems in bytewise order.
func Ecosystems() []Ecosystem {
	return []Ecosystem{GitHubActions, Go, Hex, Maven, NuGet, Packagist, Pub, PyPI, RubyGems, SwiftURL, CratesIO, NPM}
}

// ParseEcosystem reads an ecosystem's name or alias in any letter case. For
// any other name it returns the name itself and false.
func ParseEcosystem(name string) (Ecosystem, bool) {
	switch strings.ToLower(name) {
	case "npm", "node", "nodejs", "javascript":
		return NPM, true
	case "pypi", "pip", "python":
		return PyPI, true
	case "go", "golang":
		return Go, true
	case "crates.io", "crates", "cargo":
		return CratesIO, true
	case "maven":
		return Maven, true
	case "rubygems", "gem":
		return RubyGems, true
	case "packagist", "composer", "php":
		return Packagist, true
	case "nuget":
		return NuGet, true
	case "pub", "dart", "flutter":
		return Pub, true
	case "hex":
		return Hex, true
	case "swifturl", "swift":
		return SwiftURL, true
	case "github actions", "github-actions", "githubactions":
		return GitHubActions, true
	}
	return Ecosystem(name), false
}

// Scheme returns how the ecosystem orders its versions.
func (e Ecosystem) Scheme() version.Scheme {
	switch e {
	case NPM, Go, CratesIO, Hex, SwiftURL, GitHubActions:
		return version.SemVer
	case PyPI:
		return version.PyPI
	case Maven:
		return version.Maven
	case RubyGems:
		return version.RubyGems
	case Packagist:
		return version.Packagist
	case NuGet:
		return version.NuGet
	case Pub:
		return version.Pub
	}
	return version.Unordered
}
