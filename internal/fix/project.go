package fix

import (
	"slices"

	"github.com/vulngraph/vulngraph/internal/lockfile"
	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/sets"
	"github.com/vulngraph/vulngraph/internal/target"
	"github.com/vulngraph/vulngraph/internal/version"
)

// project is a dependency file, indexed to answer who requires an entry.
type project struct {
	*lockfile.Inventory
	graph   *lockfile.Graph
	parents map[lockfile.Node][]lockfile.Edge
	// highest is the highest pinned version of each name.
	highest    map[target.Package]version.Version
	hasMembers bool
}

func (p *planner) project(inv *lockfile.Inventory) *project {
	if p.projects[inv] == nil {
		parents := make(map[lockfile.Node][]lockfile.Edge, len(inv.Entries))
		for _, edge := range inv.Edges {
			parents[edge.To] = append(parents[edge.To], edge)
		}
		hasMembers := slices.ContainsFunc(inv.Entries, func(e lockfile.Entry) bool { return e.Status == lockfile.FirstParty })
		p.projects[inv] = &project{inv, inv.Graph(), parents, highestVersions(inv), hasMembers}
	}
	return p.projects[inv]
}

func highestVersions(inv *lockfile.Inventory) map[target.Package]version.Version {
	highest := make(map[target.Package]version.Version, len(inv.Entries))
	for _, entry := range inv.Entries {
		if pinned, err := entry.Ecosystem.Scheme().Parse(entry.Version); err == nil && entry.Status == lockfile.Pinned {
			name := target.Package{Ecosystem: entry.Ecosystem, Name: entry.Name}
			if known, ok := highest[name]; !ok || version.Compare(pinned, known) > 0 {
				highest[name] = pinned
			}
		}
	}
	return highest
}

// newerThan returns the file's highest version of a name, if it is past the given one.
func (p *project) newerThan(ecosystem target.Ecosystem, name, text string) string {
	highest, ok := p.highest[target.Package{Ecosystem: ecosystem, Name: name}]
	if given, err := ecosystem.Scheme().Parse(text); ok && err == nil && version.Compare(highest, given) > 0 {
		return highest.String()
	}
	return ""
}

func (p *project) isOwn(node lockfile.Node) bool {
	return node == lockfile.Root || p.Entry(node).Status == lockfile.FirstParty
}

// describe lists distinct holders, the project's own first.
func (p *project) describe(edges []lockfile.Edge) (holders []Holder, more int) {
	type parent struct{ label, declared string }
	var own, others []parent
	nodes := map[parent][]lockfile.Node{}
	for _, edge := range edges {
		key := parent{p.label(edge.From), safetext.Line(edge.Range, maxLabel)}
		switch {
		case len(nodes[key]) > 0:
		case p.isOwn(edge.From):
			own = append(own, key)
		default:
			others = append(others, key)
		}
		nodes[key] = append(nodes[key], edge.From)
	}
	all := append(own, others...)
	for _, key := range all[:min(len(all), MaxHolders)] {
		holder := Holder{Parent: key.label, Range: key.declared}
		for _, chain := range p.graph.Paths(nodes[key]) {
			holder.Via = append(holder.Via, safetext.Line(chain[0], maxLabel))
		}
		holder.Via = sets.Sorted(holder.Via)
		holders = append(holders, holder)
	}
	return holders, len(all) - len(holders)
}

func (p *project) label(node lockfile.Node) string {
	if node == lockfile.Root {
		return ""
	}
	entry := p.Entry(node)
	if entry.Status != lockfile.Pinned {
		return safetext.Line(entry.Name, maxLabel)
	}
	return safetext.Line(entry.Name+"@"+entry.Version, maxLabel)
}
