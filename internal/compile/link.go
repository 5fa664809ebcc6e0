package compile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/snapshot"
	"github.com/vulngraph/vulngraph/internal/target"
	"github.com/vulngraph/vulngraph/internal/verdict"
)

// graph is every record, linked and in the order in which it is written.
type graph struct {
	packages        []*linkedPackage
	advisories      []*advisory
	vulnerabilities []*vulnerability
	// reference counts the CWE, CAPEC and ATT&CK entries behind the links.
	reference int
}

func link(c *collector, covered []target.Ecosystem) *graph {
	g := &graph{reference: c.weaknesses + len(c.patterns) + len(c.retired)}
	g.advisories = slices.SortedFunc(maps.Values(c.advisories), func(a, b *advisory) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(sourceRank(a), sourceRank(b)))
	})
	g.packages = groupByPackage(g.advisories, covered)
	for _, pkg := range g.packages {
		pkg.formIssues(c)
	}
	linkAliases(c, g.advisories)

	techniques := techniquesByWeakness(c)
	for _, a := range g.advisories {
		a.Techniques = techniques.of(a.CWEs)
	}
	g.vulnerabilities = slices.SortedFunc(maps.Values(c.vulnerabilities), func(a, b *vulnerability) int { return cmp.Compare(a.ID, b.ID) })
	for _, v := range g.vulnerabilities {
		v.complete(techniques)
	}
	return g
}

// sourceRank puts OSV's record before a team's record of the same id.
func sourceRank(a *advisory) string {
	if a.Source == verdict.SourceOSV {
		return ""
	}
	return a.Source
}

// linkAliases makes every alias lead to its advisories. A CVE that some
// advisories are about is not also linked to those that only mention it.
func linkAliases(c *collector, advisories []*advisory) {
	for _, a := range advisories {
		if a.Withdrawn {
			continue
		}
		if a.narrowest != nil {
			a.CVEs = a.narrowest
		}
		for _, cve := range a.CVEs {
			v := c.vulnerability(cve)
			v.Advisories = append(v.Advisories, a.ID)
		}
	}
	mentions := map[string][]string{}
	for _, a := range advisories {
		for _, alias := range a.Aliases {
			if v := c.vulnerabilities[alias]; v == nil || len(v.Advisories) == 0 {
				mentions[alias] = append(mentions[alias], a.ID)
			}
		}
	}
	for alias, ids := range mentions {
		c.vulnerability(alias).Advisories = ids
	}
}

// techniqueMap leads from a CWE, through CAPEC, to ATT&CK techniques.
type techniqueMap map[int][]string

func techniquesByWeakness(c *collector) techniqueMap {
	techniques := techniqueMap{}
	for _, pattern := range c.patterns {
		for _, technique := range pattern.Techniques {
			if retired, known := c.retired[technique]; !known || retired {
				continue
			}
			for _, cwe := range pattern.CWEs {
				techniques[cwe] = append(techniques[cwe], technique)
			}
		}
	}
	for cwe, list := range techniques {
		techniques[cwe] = sortedSet(list)
	}
	return techniques
}

func (m techniqueMap) of(cwes []int) []string {
	if len(cwes) == 1 {
		return m[cwes[0]]
	}
	var techniques []string
	for _, cwe := range cwes {
		techniques = append(techniques, m[cwe]...)
	}
	return sortedSet(techniques)
}

// complete fills the stored record from what the sources gave.
func (v *vulnerability) complete(techniques techniqueMap) {
	if r := v.record; r != nil {
		v.Listed, v.Rejected, v.Published, v.Score = true, r.rejected, r.published, r.score
		v.Title, v.Description, v.CWEs = r.title, r.description, r.cwes
	}
	if kev := v.kev; kev != nil {
		v.KEV = snapshot.KEV{Listed: true, Added: snapshot.DateOf(kev.Added), Ransomware: kev.Ransomware}
		v.Title = cmp.Or(v.Title, safetext.Line(kev.Name, maxSummary))
		v.Description = cmp.Or(v.Description, safetext.Line(kev.Description, snapshot.MaxDescription))
		v.CWEs = slices.Concat(v.CWEs, kev.CWEs)
	}
	v.CWEs, v.Rules, v.Advisories = sortedSet(v.CWEs), sortedSet(v.Rules), sortedSet(v.Advisories)
	v.Techniques = techniques.of(v.CWEs)
	v.Exploits = takeTurns(v.Exploits)
}

// takeTurns orders exploits so that each source has one before any has two.
func takeTurns(exploits []snapshot.Exploit) []snapshot.Exploit {
	if len(exploits) < 2 {
		return exploits
	}
	slices.SortFunc(exploits, func(a, b snapshot.Exploit) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.ID, b.ID))
	})
	exploits = slices.Compact(exploits)
	turn := make(map[snapshot.Exploit]int, len(exploits))
	for i := 1; i < len(exploits); i++ {
		if exploits[i].Source == exploits[i-1].Source {
			turn[exploits[i]] = turn[exploits[i-1]] + 1
		}
	}
	slices.SortStableFunc(exploits, func(a, b snapshot.Exploit) int { return cmp.Compare(turn[a], turn[b]) })
	return exploits
}

// count returns the number of records, and of links between them.
func (g *graph) count() (nodes, edges int) {
	nodes = len(g.packages) + len(g.advisories) + len(g.vulnerabilities) + g.reference
	for _, a := range g.advisories {
		edges += len(a.Packages) + len(a.CWEs) + len(a.Techniques)
	}
	for _, v := range g.vulnerabilities {
		edges += len(v.Advisories) + len(v.Exploits) + len(v.Rules) + len(v.CWEs) + len(v.Techniques)
	}
	return nodes, edges
}
