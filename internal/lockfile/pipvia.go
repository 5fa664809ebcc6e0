package lockfile

import (
	"strings"

	"github.com/vulngraph/vulngraph/internal/target"
)

// comment collects the "via" notes that pip-compile and uv put after a
// requirement: `# via a, b`, or `# via` and then one indented parent a line.
func (f *pipFile) comment(text string) {
	if f.last == Root {
		return
	}
	parents, starts := strings.CutPrefix(strings.TrimSpace(text), "via")
	switch {
	case f.inVia && strings.HasPrefix(text, "  "):
		parents = text
	case starts && (parents == "" || parents[0] == ' '):
		f.inVia, f.compiled = parents == "", true
	default:
		f.inVia = false
		return
	}
	line := &f.lines[f.last]
	for parent := range strings.SplitSeq(parents, ",") {
		if parent = strings.TrimSpace(parent); parent != "" {
			line.via = append(line.via, parent)
		}
	}
}

// linkVia turns the notes into edges. Without them Direct stays unsaid, since
// `pip freeze` and a person write the same lines.
func (r *pipReader) linkVia() {
	if !r.compiled {
		return
	}
	byName := make(map[string]Node, len(r.inv.Entries))
	for i, entry := range r.inv.Entries {
		byName[entry.Name] = Node(i)
	}
	for i, line := range r.lines {
		direct, listed, unlisted := false, false, false
		for _, parent := range line.via {
			from, found := byName[target.PyPI.Spelling(parent)]
			switch {
			case strings.HasPrefix(parent, "-c "), strings.HasPrefix(parent, "--override "):
				// These choose a version and pull nothing in.
			case strings.HasPrefix(parent, "-r "), strings.HasSuffix(parent, ")"): // "app (pyproject.toml)"
				direct = true
			case found:
				r.inv.Link(from, Node(i), "")
				listed = true
			default:
				unlisted = true // perhaps the project itself
			}
		}
		switch entry := r.inv.Entry(Node(i)); {
		case direct:
			r.inv.Link(Root, Node(i), "")
			entry.Direct = Yes
		case listed && !unlisted:
			entry.Direct = No
		}
	}
}
