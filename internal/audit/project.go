package audit

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/input"
	"github.com/vulngraph/vulngraph/internal/policy"
)

// Project is where on disk the targets of an audit lie.
type Project struct {
	// Dir is the absolute working folder.
	Dir string
	// Paths are the files and folders that were named, and Folders the folder
	// of each, once. Both are absolute.
	Paths, Folders []string
}

// NewProject finds the paths among the arguments that gave the request.
func NewProject(dir string, args []string, request check.Request) Project {
	if slices.Contains(args, "-") {
		// Standard input has been read, but the request tells what it led to.
		args = slices.Concat(args, pathsOf(request))
	}
	project := Project{Dir: dir}
	seen := map[string]bool{}
	for _, arg := range args {
		name := policy.Absolute(dir, arg)
		info, err := os.Stat(name)
		if err != nil {
			continue // a package or an advisory, or a failure that the request holds
		}
		if _, inRepository := input.RepositoryRoot(name); !inRepository {
			name = resolved(name) // a link may lead into one
		}
		project.Paths = append(project.Paths, name)
		if !info.IsDir() {
			name = filepath.Dir(name)
		}
		if !seen[name] {
			seen[name], project.Folders = true, append(project.Folders, name)
		}
	}
	return project
}

func pathsOf(request check.Request) []string {
	var paths []string
	for _, inventory := range request.Files {
		paths = append(paths, inventory.Path)
	}
	for _, gap := range request.Gaps {
		paths = append(paths, gap.Path)
	}
	return paths
}

// tree gives paths from the top of a folder.
type tree struct {
	top  string
	info os.FileInfo
	// tops remembers which folders are the top under another name.
	tops map[string]bool
}

func newTree(top string) *tree {
	info, _ := os.Stat(top) // with no info, nothing lies in the tree
	return &tree{top: top, info: info, tops: map[string]bool{}}
}

// relative returns an absolute path from the top, with slashes, if it lies
// there. Links that lead to the top are seen through. Those inside are not:
// where they lead is the word of the change under review.
func (t *tree) relative(name string) (string, bool) {
	if relative, inside := t.asWritten(name); inside {
		return relative, true
	}
	return t.asWritten(resolved(name))
}

// resolved returns a path without its links, as far as it exists.
func resolved(name string) string {
	if whole, err := filepath.EvalSymlinks(name); err == nil {
		return whole
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolved(parent), filepath.Base(name))
	}
	return name
}

func (t *tree) asWritten(name string) (string, bool) {
	outermost := "" // a link to the top from inside it must not shorten the path
	for folder := name; ; folder = filepath.Dir(folder) {
		if t.isTop(folder) {
			outermost = folder
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	relative, err := filepath.Rel(outermost, name)
	return filepath.ToSlash(relative), outermost != "" && err == nil
}

func (t *tree) isTop(folder string) bool {
	isTop, known := t.tops[folder]
	if !known {
		info, err := os.Stat(folder)
		isTop = err == nil && t.info != nil && os.SameFile(info, t.info)
		t.tops[folder] = isTop
	}
	return isTop
}
