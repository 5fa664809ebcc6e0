package evidence

import (
	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/live"
	"github.com/vulngraph/vulngraph/internal/lockfile"
	"github.com/vulngraph/vulngraph/internal/target"
)

const askMaintainers = "ask its maintainers, then record the answer as a licence exception in the policy"

func (s *search) hint(observation *check.Observation, isOnDisk bool) string {
	ecosystem := observation.Target.Ecosystem
	var kind lockfile.Kind
	if locations := observation.Locations; len(locations) > 0 && locations[0].Inventory != nil {
		kind = locations[0].Inventory.Kind
	}
	switch {
	case isOnDisk:
		return "the package states no licence: " + askMaintainers
	case !isRelease(observation):
		return "pin it to a published version, or record its licence as an exception in the policy"
	}
	canAsk := s.Live == nil && s.isPublic(observation) && live.HasLicenses(ecosystem)
	switch local := installAdvice(kind, ecosystem); {
	case local != "" && canAsk:
		return local + ", or use --live"
	case local != "":
		return local
	case canAsk:
		return "use --live"
	default:
		return "judge its licence file with `vulngraph license FILE`, then record it as an exception in the policy"
	}
}

// installAdvice says how to put a package where it will be found.
func installAdvice(kind lockfile.Kind, ecosystem target.Ecosystem) string {
	switch command := installCommand(kind); {
	case command != "":
		return "run `" + command + "`"
	case kind == lockfile.Requirements || kind == lockfile.Pylock:
		return "install the packages in a virtual environment"
	case kind == lockfile.CycloneDX || kind == lockfile.SPDX:
		return "have the SBOM's generator record licences"
	}
	if known := managerOf(ecosystem); known.installed != nil || known.caches != nil {
		return "install this version"
	}
	return ""
}

// installCommand prefers the form that runs none of the packages' code.
func installCommand(kind lockfile.Kind) string {
	switch kind {
	case lockfile.NPM:
		return "npm ci --ignore-scripts"
	case lockfile.Yarn:
		return "yarn install"
	case lockfile.PNPM:
		return "pnpm install --frozen-lockfile --ignore-scripts"
	case lockfile.Bun:
		return "bun install --frozen-lockfile --ignore-scripts"
	case lockfile.Cargo:
		return "cargo fetch"
	case lockfile.Bundler:
		return "bundle install"
	case lockfile.Poetry:
		return "poetry install"
	case lockfile.UV:
		return "uv sync"
	case lockfile.PDM:
		return "pdm sync"
	case lockfile.Pipenv:
		return "pipenv sync --dev"
	case lockfile.GoMod, lockfile.GoSum:
		return "go mod download"
	case lockfile.Composer:
		return "composer install --no-scripts --no-plugins"
	case lockfile.Pubspec:
		return "dart pub get"
	case lockfile.POM:
		return "mvn dependency:resolve"
	case lockfile.Gradle:
		return "gradle dependencies"
	case lockfile.NuGet:
		return "dotnet restore"
	case lockfile.Mix:
		return "mix deps.get"
	case lockfile.Swift:
		return "swift package resolve"
	default:
		return ""
	}
}
