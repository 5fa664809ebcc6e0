package evidence

import (
	"os"
	"path"
	"path/filepath"
)

// machine opens the folders that the user's environment names. They are
// trusted; what packages put in them is not.
type machine struct {
	getenv func(string) string
	home   string
	roots  map[string]*os.Root
}

func newMachine(getenv func(string) string) machine {
	return machine{getenv: getenv, home: firstAbsolute(getenv("HOME"), getenv("USERPROFILE")), roots: map[string]*os.Root{}}
}

func (m *machine) close() {
	for _, root := range m.roots {
		root.Close()
	}
}

// folder opens top/below as a tree. A top that is not absolute, as from an
// unset variable, gives the folder that holds nothing.
func (m *machine) folder(top string, below ...string) folder {
	dir := under(top, below...)
	if dir == "" {
		return folder{}
	}
	root, ok := m.roots[dir]
	if !ok {
		var err error
		if root, err = os.OpenRoot(dir); err != nil {
			return folder{}
		}
		m.roots[dir] = root
	}
	shown := filepath.ToSlash(dir)
	if inHome, ok := within(m.home, dir); ok {
		shown = path.Join("~", inHome)
	}
	return folder{tree{root}, ".", shown}
}

// setting returns the folder that a variable names, or else its default in the home folder.
func (m *machine) setting(variable, inHome string) string {
	return firstAbsolute(m.getenv(variable), under(m.home, inHome))
}

// userCaches are the usual cache folders of Linux, macOS and Windows.
func (m *machine) userCaches() []string {
	return []string{m.setting("XDG_CACHE_HOME", ".cache"), under(m.home, "Library/Caches"), m.getenv("LOCALAPPDATA")}
}

// prefixes returns the folder above each one on the PATH, such as /usr/local.
// Interpreters keep their packages there.
func (m *machine) prefixes() []string {
	var prefixes []string
	for _, dir := range filepath.SplitList(m.getenv("PATH")) {
		prefixes = append(prefixes, under(dir, ".."))
	}
	return prefixes
}

// under joins a path, which is empty unless top is absolute.
func under(top string, below ...string) string {
	if !filepath.IsAbs(top) {
		return ""
	}
	return filepath.Join(top, filepath.Join(below...))
}

func firstAbsolute(paths ...string) string {
	for _, name := range paths {
		if filepath.IsAbs(name) {
			return name
		}
	}
	return ""
}
