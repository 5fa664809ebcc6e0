package compile

import (
	"maps"
	"slices"

	"github.com/vulngraph/vulngraph/internal/license"
	"github.com/vulngraph/vulngraph/internal/snapshot"
)

func write(w *snapshot.Writer, g *graph, records *collector, meta snapshot.Meta) (string, error) {
	if err := writeTexts(w, g, records.texts); err != nil {
		return "", err
	}
	writeAdvisories(w, g)
	writeVulnerabilities(w, g)
	for _, pkg := range g.packages {
		w.AddPackage(pkg.stored())
	}
	for _, ecosystem := range slices.Sorted(maps.Keys(records.names)) {
		w.AddNames(ecosystem, records.names[ecosystem])
	}
	if len(records.licenses) > 0 {
		w.AddSection(license.Section, license.Train(records.licenses))
	}
	return w.Finish(meta)
}

func writeTexts(w *snapshot.Writer, g *graph, texts *spool) error {
	source, err := texts.rewind()
	var buffer snapshot.EncodedText
	transfer := func(text spooled) snapshot.Ref {
		if text.length == 0 || err != nil {
			return 0
		}
		buffer = slices.Grow(buffer[:0], text.length)[:text.length]
		_, err = source.ReadAt(buffer, text.offset)
		return w.AddText(buffer)
	}
	for _, a := range g.advisories {
		a.Text = transfer(a.text)
	}
	for _, v := range g.vulnerabilities {
		if v.record != nil {
			v.Text = transfer(v.record.text)
		}
	}
	return err
}

// writeAdvisories goes package by package, so that a check finds one package's
// records on few pages, and the mass of malware reports after the rest.
func writeAdvisories(w *snapshot.Writer, g *graph) {
	add := func(a *advisory) {
		if a.ref == 0 {
			a.ref = w.AddAdvisory(&a.Advisory)
		}
	}
	// An id that two sources use must lead to OSV's record, which sorts first.
	for i := 1; i < len(g.advisories); i++ {
		if g.advisories[i].ID == g.advisories[i-1].ID {
			add(g.advisories[i-1])
		}
	}
	for _, pkg := range g.packages {
		for _, claim := range pkg.claims {
			if !claim.advisory.Malicious {
				add(claim.advisory)
			}
		}
	}
	for _, a := range g.advisories {
		add(a)
	}
}

func writeVulnerabilities(w *snapshot.Writer, g *graph) {
	add := func(v *vulnerability) {
		if v != nil && v.ref == 0 {
			v.ref = w.AddVulnerability(&v.Vulnerability)
		}
	}
	for _, pkg := range g.packages {
		for _, issue := range pkg.issues {
			add(issue.cve)
		}
	}
	for _, v := range g.vulnerabilities {
		add(v)
	}
}

func (p *linkedPackage) stored() *snapshot.Package {
	stored := &snapshot.Package{Ecosystem: p.ecosystem, Key: p.key}
	for _, c := range p.claims {
		stored.Claims = append(stored.Claims, snapshot.Claim{Advisory: c.advisory.ref, Informational: c.informational, Versions: c.versions})
	}
	for _, issue := range p.issues {
		next := snapshot.Issue{Claims: issue.claims}
		if issue.cve != nil {
			next.CVE = issue.cve.ref
		}
		stored.Issues = append(stored.Issues, next)
	}
	return stored
}
