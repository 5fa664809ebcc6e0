package guard

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"

	"github.com/vulngraph/vulngraph/internal/confined"
	"github.com/vulngraph/vulngraph/internal/guard/installs"
)

// MaxManifestBytes bounds a manifest, which people write by hand.
const MaxManifestBytes = 4 << 20

// needs are a manifest's dependencies. One that is not from the registry has no name.
type needs []installs.Package

func (n *needs) add(pkg installs.Package, cause installs.Cause) {
	if pkg.Name != "" || cause != "" {
		*n = append(*n, pkg)
	}
}

func (n *needs) addTables(parse func(string) (installs.Package, installs.Cause), separator string, tables ...map[string]string) {
	for _, table := range tables {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			n.add(parse(name + separator + table[name]))
		}
	}
}

// readManifest reads package.json, composer.json or pyproject.toml.
func readManifest(name string) (needs, error) {
	root, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	content, err := confined.Read(root, filepath.Base(name), MaxManifestBytes)
	if err != nil {
		return nil, err
	}
	read := readJSONManifest
	if filepath.Ext(name) == ".toml" {
		read = readPyproject
	}
	return read(bytes.TrimPrefix(content, []byte("\ufeff")))
}

// errMalformed stands for the decoders' errors, which would quote the file to the agent.
var errMalformed = errors.New("it is malformed")

func readJSONManifest(content []byte) (found needs, err error) {
	var m struct {
		Dependencies map[string]string `json:"dependencies"`
		Dev          map[string]string `json:"devDependencies"`
		Optional     map[string]string `json:"optionalDependencies"`
		Require      map[string]string `json:"require"`
		RequireDev   map[string]string `json:"require-dev"`
	}
	if json.Unmarshal(content, &m, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return nil, errMalformed
	}
	found.addTables(installs.NPMSpec, "@", m.Dependencies, m.Dev, m.Optional)
	found.addTables(installs.ComposerSpec, ":", m.Require, m.RequireDev)
	return found, nil
}

// poetryTable maps names to a range, a table, or a list of tables.
type poetryTable struct{ Dependencies map[string]any }

func readPyproject(content []byte) (found needs, err error) {
	var m struct {
		Project struct {
			Name         string
			Dynamic      []string
			Dependencies []string
			Optional     map[string][]string `toml:"optional-dependencies"`
		}
		// An item is a requirement, or a table that includes another group.
		Groups map[string][]any `toml:"dependency-groups"`
		Tool   struct {
			UV struct {
				Dev     []string `toml:"dev-dependencies"`
				Sources map[string]any
			}
			Poetry struct {
				Dependencies map[string]any
				Dev          map[string]any `toml:"dev-dependencies"`
				Group        map[string]poetryTable
			}
		}
	}
	if toml.Unmarshal(content, &m) != nil {
		return nil, errMalformed
	}
	poetry := m.Tool.Poetry
	if slices.Contains(m.Project.Dynamic, "dependencies") || m.Project.Name == "" {
		if poetry.Dependencies == nil && m.Groups == nil {
			found.add(installs.Package{}, installs.Computed) // they are in setup.py or the like
		}
	}
	requirements := slices.Concat(m.Project.Dependencies, m.Tool.UV.Dev)
	for _, extra := range m.Project.Optional {
		requirements = append(requirements, extra...)
	}
	for _, group := range m.Groups {
		for _, item := range group {
			if text, ok := item.(string); ok {
				requirements = append(requirements, text)
			}
		}
	}
	tables := []map[string]any{poetry.Dependencies, poetry.Dev}
	for _, group := range poetry.Group {
		tables = append(tables, group.Dependencies)
	}
	for _, table := range tables {
		for name, value := range table {
			if name != "python" {
				requirements = append(requirements, name+"@"+poetryConstraint(value))
			}
		}
	}
	self, _ := installs.PythonSpec(m.Project.Name)
	elsewhere := map[string]bool{}
	for name, source := range m.Tool.UV.Sources {
		table, _ := source.(map[string]any)
		pkg, _ := installs.PythonSpec(name)
		elsewhere[pkg.Name] = table != nil && table["index"] == nil
	}
	slices.Sort(requirements)
	for _, requirement := range slices.Compact(requirements) {
		switch pkg, cause := installs.PythonSpec(requirement); {
		case elsewhere[pkg.Name]:
			found.add(installs.Package{}, installs.NotRegistry)
		case pkg.Name == "" || pkg.Name != self.Name: // an extra may name the project itself
			found.add(pkg, cause)
		}
	}
	return found, nil
}

// poetryConstraint gives a table with no version, as for git or a path, as a location.
func poetryConstraint(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case map[string]any:
		if constraint, ok := value["version"].(string); ok {
			return constraint
		}
		return "./"
	}
	return "*"
}
