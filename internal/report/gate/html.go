package gate

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/vulngraph/vulngraph/internal/audit"
	"github.com/vulngraph/vulngraph/internal/policy"
	"github.com/vulngraph/vulngraph/internal/report"
	"github.com/vulngraph/vulngraph/internal/verdict"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// htmlReport writes a page that is whole without its script, which only sorts, filters and folds.
func htmlReport(v *view) []byte {
	m := &markup{}
	m.addf(`<!doctype html><html lang="en"><head><meta charset="utf-8">`)
	m.addf(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'">`,
		sourceHash(pageStyle), sourceHash(pageScript))
	m.addf(`<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="referrer" content="no-referrer">`)
	m.addf(`<meta http-equiv="x-dns-prefetch-control" content="off"><title>Dependency audit · %s</title>`, v.headline())
	m.WriteString("<style>" + pageStyle + "</style></head><body>\n")
	others := v.otherReasons()
	m.outcome(v)
	m.contents(v, len(others))
	m.addf(`<main><div class="lead">`)
	m.steps(v)
	m.plot(v)
	m.addf(`</div>`)
	m.findings(v)
	m.otherReasons(others)
	m.waivers(v)
	m.gaps(v)
	m.files(v)
	m.addf(`</main><footer>%s %s · snapshot <code>%s</code> · %s</footer>`, toolName, v.Version, v.SnapshotID, v.dataAge())
	m.WriteString("<script>" + pageScript + "</script></body></html>\n")
	return m.Bytes()
}

// sourceHash hashes text as a browser reads it: a checkout on Windows may have given it CRLF.
func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func (m *markup) outcome(v *view) {
	tone := "review"
	switch {
	case !v.Summary.Passed:
		tone = "block"
	case v.isSpotless():
		tone = "clear"
	}
	m.addf(`<header class="%s"><p class="eyebrow">Dependency audit · %s</p><h1>%s</h1><p class="overview">`, tone, v.dataAge(), v.headline())
	for _, line := range v.overview() {
		m.addf(`<span>%s</span>`, line)
	}
	failing, exploited := 0, 0
	for i := range v.Entries {
		if v.fails(v.Entries[i].Decision) {
			failing++
		}
	}
	for _, reason := range v.Summary.Reasons {
		if !reason.Existing && v.fails(reason.Decision) {
			failing++
		}
	}
	for _, f := range v.findings {
		if f.Verdict.Disposition >= verdict.Weaponized {
			exploited++
		}
	}
	m.addf(`</p><dl class="figures">`)
	m.figure(report.Number(failing), "packages or files failing", failing > 0)
	if base := v.Summary.Base; base != nil {
		m.figure(report.Number(base.New), "new findings", false)
	} else {
		m.figure(report.Number(len(v.findings)), "findings", false)
	}
	m.figure(report.Number(exploited), "exploited, weaponized or malware", exploited > 0)
	if v.Summary.Licenses.Packages > 0 {
		m.figure(v.licenseShare(), "of licences found", false)
	}
	m.figure(report.Number(len(v.gaps)), "gaps", false)
	m.addf(`</dl></header>`)
}

// contents leads past a long table to the sections below it.
func (m *markup) contents(v *view, others int) {
	m.addf(`<nav aria-label="Sections">`)
	for _, section := range []struct {
		id, title string
		count     int
	}{
		{"findings", "Findings", len(v.findings)}, {"rules", "Licences and other rules", others}, {"ignored", "Ignored", len(v.waivers)},
		{"gaps", "Gaps", len(v.gaps)}, {"notices", "Errors and warnings", len(v.notices())}, {"files", "Files", len(v.Summary.Files)},
	} {
		if section.count > 0 {
			m.addf(`<a href="#%s">%s<span class="count">%s</span></a>`, section.id, section.title, report.Number(section.count))
		}
	}
	m.addf(`</nav>`)
}

func (m *markup) figure(value, label string, alarming bool) {
	class := ""
	if alarming {
		class = "alarm"
	}
	m.addf(`<div class="%s"><dt>%s</dt><dd>%s</dd></div>`, class, label, value)
}

func (m *markup) steps(v *view) {
	steps, more := v.steps()
	if len(steps) == 0 {
		return
	}
	m.addf(`<section id="steps"><h2>What to do first</h2><ol>`)
	for _, s := range steps {
		m.addf(`<li class="%s"><p>%s <b>%s</b> %s</p><p class="quiet">%s</p>`, s.decision, s.verb, s.subject, s.goal, joinPresent("; ", s.detail, s.howTo()))
		m.addPresent(`<code class="command">%s</code>`, s.commands())
		m.addf(`</li>`)
	}
	m.addf(`</ol>`)
	if more > 0 {
		m.addf(`<p class="quiet">…and %s more below.</p>`, report.Number(more))
	}
	m.addf(`</section>`)
}

func (m *markup) openList(id, title string, count int) {
	m.addf(`<section id="%s"><h2>%s <span class="count">%s</span></h2><ul class="list">`, id, title, report.Number(count))
}

func (m *markup) closeList() { m.addf(`</ul></section>`) }

// badge shows a decision, hollow where it does not gate.
func (m *markup) badge(decided ruling) {
	switch {
	case decided.decision == 0:
		m.addf(`<span class="badge hollow">note</span>`)
	case decided.existing:
		m.addf(`<span class="badge hollow %s">%s · in base</span>`, decided.decision, decided.decision)
	default:
		m.addf(`<span class="badge %s">%s</span>`, decided.decision, decided.decision)
	}
}

type entryReason struct {
	entry  *audit.Entry
	reason policy.Reason
}

// otherReasons lists what the findings' table cannot: licences, new gaps and changes to the policy.
func (v *view) otherReasons() []entryReason {
	var lines []entryReason
	for _, it := range slices.Concat(v.gating, v.existing) {
		for _, reason := range it.otherReasons() {
			lines = append(lines, entryReason{it.entry, reason})
		}
	}
	return lines
}

func (m *markup) otherReasons(lines []entryReason) {
	if len(lines) == 0 {
		return
	}
	m.openList("rules", "Licences and other rules", len(lines))
	for _, l := range lines {
		m.addf(`<li>`)
		m.badge(ruling{l.reason.Decision, l.reason.Existing})
		m.addf(`<p><b>%s</b> <small>%s</small></p>`, l.entry.Target.Value, joinPresent(", ", whereabouts(l.entry), role(l.entry)))
		m.addf(`<p>%s <small>%s</small></p></li>`, l.reason.Message, l.reason.Rule)
	}
	m.closeList()
}

func (m *markup) waivers(v *view) {
	if len(v.waivers) == 0 {
		return
	}
	m.openList("ignored", "Ignored", len(v.waivers))
	for _, w := range v.waivers {
		m.addf(`<li><span class="badge hollow">ignored</span><p><b>%s</b> <small>%s</small></p><p>%s <small>%s</small></p></li>`,
			w.what, w.entry.Target.Value, w.Reason, w.terms())
	}
	m.closeList()
}

func (m *markup) gaps(v *view) {
	m.openList("gaps", "Gaps: what this audit could not tell", len(v.gaps))
	if len(v.gaps) == 0 {
		m.addf(`<li class="quiet">None.</li>`)
	}
	for _, g := range v.gaps {
		m.addf(`<li>`)
		m.badge(g.ruling)
		m.addf(`<p><b>%s</b> <small>%s</small></p><p>%s</p></li>`, cmp.Or(g.Subject, "This run"), g.Code, g.Message)
	}
	m.closeList()

	notices := v.notices()
	if len(notices) == 0 {
		return
	}
	m.openList("notices", "Errors and warnings", len(notices))
	for i, notice := range notices {
		tone, kind := policy.Review, "warning"
		if i < len(v.Errors) {
			tone, kind = policy.Block, "error"
		}
		m.addf(`<li><span class="badge %s">%s</span><p><b>%s</b></p><p>%s</p></li>`, tone, kind, notice.Code, noticeText(notice))
	}
	m.closeList()
}

func (m *markup) files(v *view) {
	if len(v.Summary.Files) == 0 {
		return
	}
	m.openList("files", "Files read", len(v.Summary.Files))
	for _, file := range v.Summary.Files {
		m.addf(`<li><span class="quiet">%s</span><p><b>%s</b></p><p>%s, %s unchecked</p></li>`,
			file.Kind, file.Path, report.Count(file.Packages, "package"), report.Number(file.Unchecked))
	}
	m.closeList()
}
