package lockfile

import (
	"path"
	"slices"

	"golang.org/x/mod/modfile"
)

// readWorkspace applies the nearest go.work in the tree, if it uses this
// module: its members are built from their folders whatever version is
// required, and its replacements come before the module's own.
func (m *goModule) readWorkspace(src *source) error {
	folder := path.Dir(src.path)
	for dir, up := folder, "."; ; dir, up = path.Dir(dir), up+"/.." {
		work, err := src.open(path.Join(up, "go.work"), 0)
		switch {
		case err == nil:
			return m.applyWorkspace(work, folder)
		case !isAbsent(err):
			return err
		case dir == path.Dir(dir):
			return nil
		}
	}
}

func (m *goModule) applyWorkspace(src *source, folder string) error {
	work, err := modfile.ParseWork(src.path, goText(src), m.queries.hold)
	if err != nil {
		return goSyntaxError(src, err)
	}
	if !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return path.Join(path.Dir(src.path), use.Path) == folder }) {
		return nil
	}
	m.replacements = append(m.replacements, goReplacements(work.Replace))
	m.members = make(map[string]bool, len(work.Use))
	for _, use := range work.Use {
		// A member that is not at hand stays an ordinary requirement.
		if member, err := src.open(path.Join(use.Path, "go.mod"), use.Syntax.Start.Line); err == nil {
			m.members[modfile.ModulePath(member.bytes())] = true
		}
	}
	return nil
}
