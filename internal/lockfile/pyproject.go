package lockfile

import "strings"

// pyManifest is what pyproject.toml or Pipfile asks for. It only adds facts
// to a lockfile's entries, so one that is absent or broken leaves them unsaid.
type pyManifest struct {
	project string
	needs   []pyNeed
	// shipped is [project]'s list of dependencies, as written.
	shipped *tomlValue
	// complete is unset when the requirements are kept elsewhere, as in setup.py.
	complete bool
}

func pyManifestBeside(src *source, name string) *tomlValue {
	manifest, err := src.open(name, 0)
	if err != nil {
		return nil
	}
	doc, err := parseTOML(manifest)
	if err != nil {
		return nil
	}
	return doc
}

func readPyproject(src *source) pyManifest {
	doc := pyManifestBeside(src, "pyproject.toml")
	project, tool := doc.get("project"), doc.get("tool")
	poetry := tool.get("poetry")
	dynamic := project.get("dynamic")
	m := pyManifest{
		project:  project.str("name"),
		shipped:  project.get("dependencies"),
		complete: poetry.get("dependencies") != nil || project != nil && !dynamic.has("dependencies") && !dynamic.has("optional-dependencies"),
	}

	m.addList(m.shipped, false)
	for extra := range project.get("optional-dependencies").all() {
		m.addList(extra, false)
	}
	for group := range doc.get("dependency-groups").all() {
		m.addList(group, true)
	}
	for group := range tool.get("pdm").get("dev-dependencies").all() {
		m.addList(group, true)
	}
	m.addList(tool.get("uv").get("dev-dependencies"), true)

	m.addTable(poetry.get("dependencies"), false)
	m.addTable(poetry.get("dev-dependencies"), true)
	for group := range poetry.get("group").all() {
		m.addTable(group.get("dependencies"), group.key != "main")
	}
	return m
}

func (m *pyManifest) addList(list *tomlValue, dev bool) {
	for item := range list.all() {
		// A table includes another group, which is read in its own right.
		if item.isTable() {
			continue
		}
		if req, ok := parsePipRequirement(strings.TrimPrefix(item.text, "-e ")); ok {
			m.needs = append(m.needs, pyNeed{name: req.name, ranges: req.specifiers, dev: dev})
		} else {
			m.complete = false
		}
	}
}

func (m *pyManifest) addTable(table *tomlValue, dev bool) {
	for member := range table.all() {
		m.needs = append(m.needs, pyNeed{name: member.key, ranges: pyTableRange(member), dev: dev})
	}
}

// pyTableRange reads a requirement as Poetry and Pipenv write it: a range, a
// table that holds one, or several such tables for different platforms.
func pyTableRange(requirement *tomlValue) string {
	if !requirement.isArray() {
		return requirement.text + requirement.str("version")
	}
	var ranges []string
	for alternative := range requirement.all() {
		if text := alternative.str("version"); text != "" {
			ranges = append(ranges, text)
		}
	}
	return strings.Join(ranges, " || ")
}

// linkManifest hangs the manifest's requirements from Root. It reports whether
// they are all of the project's: a manifest that shares no name with the
// lockfile belongs to something else.
func (l *pyLock) linkManifest(m pyManifest) (complete bool) {
	before := len(l.inv.Edges)
	for _, need := range m.needs {
		l.link(Root, need)
	}
	added := l.inv.Edges[before:]
	if m.complete && len(added) > 0 {
		l.inv.deriveDirect()
		return true
	}
	for _, edge := range added {
		l.inv.Entry(edge.To).Direct = Yes
	}
	return false
}
