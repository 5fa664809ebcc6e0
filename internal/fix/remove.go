package fix

import (
	"cmp"

	"github.com/vulngraph/vulngraph/internal/lockfile"
)

// remove gives the steps that take a package out of the project.
func (t *task) remove() {
	if t.transitive {
		t.edit("remove or replace the packages that require it")
	}
	declarers := t.declarers
	if len(declarers) == 0 && !t.transitive { // The file does not say who requires it.
		declarers = []declarer{{}}
		t.edit("if another package requires it, remove that too")
	}
	for _, d := range declarers {
		switch t.kind {
		case lockfile.NPM, lockfile.Yarn, lockfile.PNPM, lockfile.Bun:
			t.runNode(d, "uninstall", "remove", cmp.Or(d.alias, t.Name))
		case lockfile.GoMod, lockfile.GoSum:
			t.run("go get", t.Name+"@none")
		case lockfile.Cargo:
			t.run("cargo remove", t.Name, when(d.member != "", "--package"), d.member)
		case lockfile.Bundler:
			t.run("bundle remove", t.Name)
		case lockfile.Poetry:
			t.run("poetry remove", t.Name)
		case lockfile.UV:
			t.run("uv remove", when(d.dev, "--dev"), t.Name)
		case lockfile.PDM:
			t.run("pdm remove", when(d.dev, "--dev"), t.Name)
		case lockfile.Pipenv:
			t.run("pipenv uninstall", when(d.dev, "--dev"), t.Name)
		case lockfile.Requirements:
			if t.file != "" {
				t.edit("delete %s from %s", t.Name, t.file)
			}
			t.run("pip uninstall", t.Name)
		case lockfile.Composer:
			t.run("composer remove", when(d.dev, "--dev"), t.Name)
		case lockfile.Pubspec:
			t.run("dart pub remove", t.Name)
		case lockfile.NuGet:
			t.run("dotnet remove package", t.Name)
		case lockfile.Mix:
			t.edit("delete %s from mix.exs", t.Name)
			t.run("mix deps.clean", t.Name, "--unlock")
		default:
			t.edit("delete %s where the project declares it", t.Name)
		}
	}
}
