package policy

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/input"
)

// DefaultPath is where a repository keeps its policy.
const DefaultPath = ".vulngraph/policy.yaml"

// ErrNotYet is what a Reader returns for a file that exists but must not count
// yet. The policy is read as if the file were not mentioned.
var ErrNotYet = errors.New("the file is new in the change under review")

// Choice says which policy to open.
type Choice struct {
	// Dir is the absolute working folder.
	Dir string
	// Named and VEX are files that the user named, from Dir.
	Named string
	VEX   []string
	// Folders are the absolute folders of what is audited. Their policy applies
	// if the working folder has none.
	Folders []string
	// Read is ReadDisk if nil.
	Read Reader
}

// Load opens a policy that the user named.
func Load(path string) (*Policy, error) {
	dir, err := filepath.Abs(".")
	if err != nil && !filepath.IsAbs(path) {
		return nil, invalid(Origin{File: path}, "give its absolute path", "cannot be found: %v", err)
	}
	return Open(Choice{Dir: dir, Named: path})
}

// Open returns the named policy, else the repository's, else the built-in one.
func Open(choice Choice) (*Policy, error) {
	if choice.Read == nil {
		choice.Read = ReadDisk
	}
	p, err := choice.policy()
	if err != nil {
		return nil, err
	}
	for _, name := range choice.VEX {
		if err := choice.addVEX(p, File{Path: Absolute(choice.Dir, name)}, vexFile{path: name, origin: Origin{File: "--vex"}}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Absolute returns a path that is given from the folder dir.
func Absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Shown returns an absolute path as a user in the folder dir would write it.
func Shown(dir, name string) string {
	if relative, err := filepath.Rel(dir, name); err == nil && len(relative) < len(name) {
		name = relative
	}
	return filepath.ToSlash(name)
}

// found is a policy file and its text. The zero value is no file.
type found struct {
	File
	text string
}

func (c Choice) policy() (*Policy, error) {
	source, locate := Repository, c.discover
	if c.Named != "" {
		source, locate = Named, c.named
	}
	file, err := locate()
	if err != nil {
		return nil, err
	}
	if file.Path == "" {
		return Builtin()
	}
	p, listed, err := decode(Shown(c.Dir, file.Path), file.text)
	if err != nil {
		return nil, err
	}
	p.Source, p.Path = source, Shown(c.Dir, file.Path)
	for _, vex := range listed {
		if err := c.addVEX(p, File{Absolute(filepath.Dir(file.Path), vex.path), file.Within}, vex); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (c Choice) named() (found, error) {
	file := File{Path: Absolute(c.Dir, c.Named)}
	text, err := c.Read(file)
	switch {
	case errors.Is(err, ErrNotYet):
		return found{}, nil
	case err != nil:
		return found{}, invalid(Origin{File: c.Named}, "check the path; `vulngraph policy init` writes a policy", "cannot read the policy: %v", cause(err))
	}
	return found{file, text}, nil
}

// discover prefers the working folder's policy, so that a folder under audit
// cannot bring its own rules to a team that has some.
func (c Choice) discover() (found, error) {
	first, err := c.nearest(c.Dir)
	if err != nil || first.Path != "" {
		return first, err
	}
	for i, folder := range c.Folders {
		next, err := c.nearest(folder)
		if err != nil {
			return found{}, err
		}
		if i > 0 && next.Path != first.Path {
			return found{}, diag.Errorf(diag.InvalidPolicy, "audit them one at a time, or name one policy with --policy",
				"%s and %s are under different policies", Shown(c.Dir, c.Folders[0]), Shown(c.Dir, folder))
		}
		first = next
	}
	return first, nil
}

// nearest looks from a folder up to the top of its repository.
func (c Choice) nearest(dir string) (found, error) {
	top, inRepository := input.RepositoryRoot(dir)
	if !inRepository {
		top = dir
	}
	for ; ; dir = filepath.Dir(dir) {
		file := File{filepath.Join(dir, DefaultPath), top}
		text, err := c.Read(file)
		if err == nil {
			return found{file, text}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrNotYet) {
			return found{}, invalid(Origin{File: Shown(c.Dir, file.Path)}, "make it an ordinary file inside the repository, or name a policy with --policy",
				"cannot read the policy: %v", cause(err))
		}
		// The other spelling would leave a team's rules unapplied without a word.
		misnamed := File{filepath.Join(filepath.Dir(file.Path), "policy.yml"), top}
		if _, err := c.Read(misnamed); err == nil {
			return found{}, invalid(Origin{File: Shown(c.Dir, misnamed.Path)}, "rename it to policy.yaml", "a policy is not read under this name")
		}
		if dir == top {
			return found{}, nil
		}
	}
}

func (c Choice) addVEX(p *Policy, file File, listed vexFile) error {
	shown := Shown(c.Dir, file.Path)
	if slices.Contains(p.VEX, shown) {
		return nil
	}
	text, err := c.Read(file)
	switch {
	case errors.Is(err, ErrNotYet):
		return nil
	case err != nil:
		return invalid(listed.origin, "check the path; in a policy it starts from the policy's folder, and a repository's policy cannot leave the repository",
			"cannot read the VEX file %s: %v", quote(listed.path), cause(err))
	}
	p.VEX = append(p.VEX, shown)
	p.Ignores, err = appendVEX(p.Ignores, shown, text, listed.expires)
	return err
}
