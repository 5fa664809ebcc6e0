package gate

import (
	"cmp"
	"strings"

	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/policy"
	"github.com/vulngraph/vulngraph/internal/report"
	"github.com/vulngraph/vulngraph/internal/verdict"
)

// maxShownPlaces bounds the files listed under one finding; a monorepo has hundreds.
const maxShownPlaces = 10

// state is what the table's filter knows a finding as.
func (v *view) state(f finding) string {
	switch {
	case f.ruling.Ignored != nil:
		return "ignored"
	case f.ruling.Existing:
		return "existing"
	case v.fails(f.ruling.Decision):
		return "failing"
	}
	return "open"
}

func (m *markup) findings(v *view) {
	if len(v.findings) == 0 {
		return
	}
	m.addf(`<section id="findings"><h2>Findings <span class="count" id="shown" role="status">%s</span></h2>`, report.Number(len(v.findings)))
	m.addf(`<div id="filters" hidden><input id="search" type="search" placeholder="Filter by package, id, file or text" aria-label="Filter findings">`)
	m.addf(`<select id="severity" aria-label="Severity"><option value="">Any severity</option>`)
	for severity := verdict.Critical; severity > verdict.Low; severity-- {
		m.addf(`<option value="%d">%s or worse</option>`, int(severity), severity)
	}
	m.addf(`</select><select id="state" aria-label="State"><option value="">Any state</option><option value="failing">failing the audit</option>`)
	m.addf(`<option value="open">open, not failing</option>`)
	if v.Summary.Base != nil {
		m.addf(`<option value="existing">already in the base</option>`)
	}
	m.addf(`<option value="ignored">ignored</option></select><label><input id="fixable" type="checkbox"> has a fix</label></div>`)
	m.addf(`<table><thead><tr>`)
	for _, column := range [][2]string{{"decision", "Decision"}, {"finding", "Finding"}, {"package", "Package"}, {"score", "Severity"}, {"epss", "EPSS"}, {"standing", "Standing"}} {
		m.addf(`<th scope="col" data-key="%s"><button type="button">%s</button></th>`, column[0], column[1])
	}
	m.addf(`<th scope="col">Fixed in</th></tr></thead>`)
	for i, f := range v.findings {
		m.findingRow(v, i, f)
		m.findingDetail(f)
	}
	m.addf(`</table><p id="none" class="quiet" hidden>No finding matches the filter.</p></section>`)
}

func (m *markup) findingRow(v *view, index int, f finding) {
	// A class with no score sorts below the scores in it, and an unknown EPSS last.
	score, epss := float64(f.Severity)*100, -1.0
	if f.Metadata.CVSS != nil {
		score += *f.Metadata.CVSS
	}
	if f.Metadata.EPSS != nil {
		epss = *f.Metadata.EPSS
	}
	m.addf(`<tbody id="f%d" data-state="%s" data-decision="%d" data-finding="%s" data-package="%s" data-severity="%d" data-score="%g" data-epss="%g" data-standing="%d" data-fixed="%s"><tr><td>`,
		index, v.state(f), int(ruling{f.ruling.Decision, f.ruling.Existing}.weight()), f.ID, f.entry.Target.Value, int(f.Severity), score, epss, int(f.Verdict.Disposition), f.Fixed)
	if f.ruling.Ignored != nil {
		m.addf(`<span class="badge hollow">ignored</span>`)
	} else {
		m.badge(ruling{f.ruling.Decision, f.ruling.Existing})
	}
	m.addf(`</td><td class="what"><button type="button" class="toggle" aria-expanded="true">%s</button><small>%s</small></td>`, f.ID, f.Summary)
	t := f.entry.Target
	m.addf(`<td class="package"><b>%s</b> %s<small>%s</small></td>`, t.Name, t.Version, joinPresent(", ", string(t.Ecosystem), role(f.entry)))
	m.addf(`<td class="severity %s">%s</td><td data-label="EPSS">%s</td>`, f.Severity, f.severityText(), cmp.Or(f.epssText(), "–"))
	standing := ""
	if f.Verdict.Disposition >= verdict.Weaponized {
		standing = "alarm"
	}
	m.addf(`<td class="%s">%s</td><td data-label="fix">%s</td></tr>`, standing, f.standing(), cmp.Or(f.fixText(), "–"))
}

func (m *markup) findingDetail(f finding) {
	m.addf(`<tr class="detail"><td colspan="7"><div><h3>Decision</h3>`)
	m.addPresent(`<p>%s</p>`, f.ignoreNote())
	m.addf(`<p><b>%s</b></p>`, f.recommendation())
	for _, rule := range f.ruling.Rules {
		m.addf(`<p>%s <small>%s</small></p>`, f.trips(rule), rule)
	}
	m.addPresent(`<p>Affected: <code>%s</code></p>`, f.AffectedRange)
	m.addPresent(`<p>Also known as %s</p>`, join(f.Aliases))
	m.addPresent(`<p><a href="%s" rel="noreferrer">Read the advisory</a></p>`, advisoryURL(f.ID))
	m.addf(`</div><div><h3>Evidence</h3><ul>`)
	for _, evidence := range f.Evidence {
		m.addf(`<li>%s: <code>%s</code> <small>%s</small></li>`, evidence.Classification, evidence.Assertion, evidence.SourceID)
	}
	m.addf(`</ul></div>`)
	m.paths(locationsOf(f.entry))
	m.addf(`</td></tr></tbody>`)
}

// trips says how this finding meets a rule. The entry's own reasons speak only of its worst.
func (f finding) trips(rule policy.Rule) string {
	switch rule {
	case policy.RuleCount:
		return "It is one of too many findings in the package."
	case policy.RuleSeverity:
		return "Its severity, " + f.severityText() + ", is past the guardrail."
	}
	return "Its standing is " + f.standing() + "."
}

func (m *markup) paths(locations []check.Location) {
	if len(locations) == 0 {
		return
	}
	m.addf(`<div><h3>Dependency paths</h3>`)
	for _, location := range locations[:min(len(locations), maxShownPlaces)] {
		m.addf(`<p><code>%s</code></p><ul>`, place(location))
		for _, path := range location.Paths {
			m.addf(`<li>%s</li>`, strings.Join(path, " → "))
		}
		if len(location.Paths) == 0 {
			m.addf(`<li class="quiet">The file does not tell what pulls it in.</li>`)
		}
		m.addf(`</ul>`)
	}
	m.addPresent(`<p class="quiet">…%s</p>`, andMore(len(locations)-maxShownPlaces))
	m.addf(`</div>`)
}
