package lockfile

// Kind names a file format, as --as takes it.
type Kind string

// The formats that are read.
const (
	NPM          Kind = "package-lock.json"
	Yarn         Kind = "yarn.lock"
	PNPM         Kind = "pnpm-lock.yaml"
	Bun          Kind = "bun.lock"
	Cargo        Kind = "Cargo.lock"
	Bundler      Kind = "Gemfile.lock"
	Poetry       Kind = "poetry.lock"
	UV           Kind = "uv.lock"
	PDM          Kind = "pdm.lock"
	Pipenv       Kind = "Pipfile.lock"
	Pylock       Kind = "pylock.toml"
	Requirements Kind = "requirements.txt"
	GoMod        Kind = "go.mod"
	GoSum        Kind = "go.sum"
	Composer     Kind = "composer.lock"
	Pubspec      Kind = "pubspec.lock"
	POM          Kind = "pom.xml"
	Gradle       Kind = "gradle.lockfile"
	NuGet        Kind = "packages.lock.json"
	Mix          Kind = "mix.lock"
	Swift        Kind = "Package.resolved"
	CycloneDX    Kind = "cyclonedx"
	SPDX         Kind = "spdx"
)
