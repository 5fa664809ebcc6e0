package lockfile

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// pomMaxSteps bounds the properties and managed versions looked at for one pom.
// The largest public BOMs have a few thousand of each.
const pomMaxSteps = 2_000_000

// pomFile is a parsed pom. Its relative path starts at the folder of the pom being read.
type pomFile struct {
	src      *source
	relative string
	project  *pomElement
	model    *pomModel
}

// coordinate returns the groupId or version as written, which may be the parent's.
func (f *pomFile) coordinate(field string) string {
	return cmp.Or(f.project.value(field), f.project.child("parent").value(field))
}

// pomTree finds the other poms that one needs. It keeps the first fault.
type pomTree struct {
	own   *pomFile
	files map[string]pomLoad // by path in the file system
	steps int
	err   error

	// The build's modules are read only as far as a search needs.
	modules  map[string][]*pomFile // by artifactId
	unread   []string
	byFolder map[string][]string
	enlisted map[*pomFile]bool
}

type pomLoad struct {
	file *pomFile
	err  error
}

func newPOMTree(src *source, project *pomElement) *pomTree {
	own := &pomFile{src: src, relative: path.Base(src.path), project: project}
	return &pomTree{own: own, files: map[string]pomLoad{src.path: {file: own}}}
}

func (t *pomTree) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *pomTree) spend() bool {
	if t.steps++; t.steps == pomMaxSteps {
		t.fail(t.own.src.overLimit(0, "properties and managed versions", pomMaxSteps))
	}
	return t.err == nil
}

// load reads a pom, or the pom.xml in a folder. It returns nil if there is none.
func (t *pomTree) load(relative string) (*pomFile, error) {
	name, inside := t.own.src.resolve(relative)
	if !inside {
		return nil, nil
	}
	if loaded, ok := t.files[name]; ok {
		return loaded.file, loaded.err
	}
	if info, err := fs.Stat(t.own.src.fsys, name); err == nil && info.IsDir() && path.Base(name) != "pom.xml" {
		return t.load(path.Join(relative, "pom.xml"))
	}
	var loaded pomLoad
	if src, err := t.own.src.open(relative, 0); err == nil {
		var project *pomElement
		if project, loaded.err = parsePOMProject(src); loaded.err == nil {
			loaded.file = &pomFile{src: src, relative: relative, project: project}
		}
	} else if !isAbsent(err) {
		loaded.err = err
	}
	t.files[name] = loaded
	return loaded.file, loaded.err
}

func (f *pomFile) pathTo(written string) string {
	return path.Join(path.Dir(f.relative), strings.ReplaceAll(written, `\`, "/"))
}

// lineage returns a pom and those of its parents that are in the tree, the nearest first.
func (t *pomTree) lineage(file *pomFile) []*pomFile {
	lineage := []*pomFile{file}
	for {
		parent := t.parent(file)
		switch {
		case parent == nil:
			return lineage
		case slices.Contains(lineage, parent):
			t.fail(file.src.errorf(file.project.child("parent").line, "the parents form a cycle"))
			return lineage
		case len(lineage) > MaxIncludeDepth:
			t.fail(file.src.overLimit(file.project.child("parent").line, "include depth", MaxIncludeDepth))
			return lineage
		}
		lineage, file = append(lineage, parent), parent
	}
}

// parent looks at relativePath, then among the build's modules. A pom with
// other coordinates is not the parent: Maven would fetch the right one.
func (t *pomTree) parent(child *pomFile) *pomFile {
	wanted := child.project.child("parent")
	if wanted == nil {
		return nil
	}
	fits := func(file *pomFile) bool {
		for _, field := range [...]string{"groupId", "artifactId", "version"} {
			asked, found := wanted.value(field), file.coordinate(field)
			if asked != found && (field == "artifactId" && asked != "" || !pomIsUnresolved(asked) && !pomIsUnresolved(found) && !pomIsRange(asked)) {
				return false
			}
		}
		return file != child
	}
	written := "../pom.xml"
	if element := wanted.child("relativePath"); element != nil {
		written = element.text
	}
	if written != "" {
		file, err := t.load(child.pathTo(written))
		if err != nil {
			t.fail(err)
			return nil
		}
		if file != nil && fits(file) {
			return file
		}
	}
	// A parent from another organisation, such as a framework's, is no module of this build.
	if pomOrganisation(wanted.value("groupId")) != pomOrganisation(child.coordinate("groupId")) {
		return nil
	}
	return t.module(wanted.value("artifactId"), fits)
}

// module searches the build, which is the poms in the folders above and all
// their modules. Folders named after the artifact are tried first, so that a
// large build is seldom read whole.
func (t *pomTree) module(artifact string, fits func(*pomFile) bool) *pomFile {
	if t.modules == nil {
		t.modules, t.byFolder, t.enlisted = map[string][]*pomFile{}, map[string][]string{}, map[*pomFile]bool{}
		t.unread = []string{t.own.relative}
		for up := range strings.Count(t.own.src.path, "/") {
			t.unread = append(t.unread, strings.Repeat("../", up+1)+"pom.xml")
		}
	}
	for tried := 0; t.spend(); {
		if candidates := t.modules[artifact]; tried < len(candidates) {
			if tried++; fits(candidates[tried-1]) {
				return candidates[tried-1]
			}
			continue
		}
		next, more := t.nextUnread(artifact)
		if !more {
			break
		}
		// A module that cannot be read fails its own check, not this one.
		if file, _ := t.load(next); file != nil && !t.enlisted[file] {
			t.enlist(file)
		}
	}
	return nil
}

func (t *pomTree) nextUnread(artifact string) (string, bool) {
	for suffix, more := artifact, true; more; _, suffix, more = strings.Cut(suffix, "-") {
		if likely := t.byFolder[suffix]; len(likely) > 0 {
			t.byFolder[suffix] = likely[1:]
			return likely[0], true
		}
	}
	if len(t.unread) == 0 {
		return "", false
	}
	next := t.unread[0]
	t.unread = t.unread[1:]
	return next, true
}

func (t *pomTree) enlist(file *pomFile) {
	t.enlisted[file] = true
	artifact := file.project.value("artifactId")
	t.modules[artifact] = append(t.modules[artifact], file)
	for _, section := range append([]*pomElement{file.project}, file.project.child("profiles").all()...) {
		for _, module := range slices.Concat(section.child("modules").all(), section.child("subprojects").all()) {
			relative := file.pathTo(module.text)
			t.unread = append(t.unread, relative)
			t.byFolder[path.Base(relative)] = append(t.byFolder[path.Base(relative)], relative)
		}
	}
}
