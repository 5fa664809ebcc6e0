package gate

import (
	"strings"

	"github.com/vulngraph/vulngraph/internal/policy"
	"github.com/vulngraph/vulngraph/internal/report"
	"github.com/vulngraph/vulngraph/internal/safetext"
)

// maxTextSummary keeps a finding's row near the width of a terminal.
const maxTextSummary = 60

// printText ends with the outcome, since the end is what stays on a screen.
func printText(p *report.Printer, v *view) {
	if len(v.gating) > 0 {
		printTitle(p, v.gatingTitle(), len(v.gating))
		for _, it := range v.gating {
			printItem(p, it)
		}
	}
	printRows(p, existingTitle, existingRows(v))
	printRows(p, "Ignored", waiverRows(v))
	printRows(p, "Gaps", gapRows(v))
	printSteps(p, v)

	style := report.Yellow
	switch {
	case !v.Summary.Passed:
		style = report.Alarm
	case v.isSpotless():
		style = report.Green
	}
	p.Linef("%s", style.Of(v.headline()))
	for _, line := range v.overview() {
		p.Linef("%s", line)
	}
	p.Footer(report.Provenance{SnapshotID: v.SnapshotID, Age: v.age()})
}

func printTitle(p *report.Printer, title string, count int) {
	p.Linef("%s", report.Bold.Of(title+" ("+report.Number(count)+")"))
}

func printRows(p *report.Printer, title string, rows [][]report.Styled) {
	if len(rows) > 0 {
		printTitle(p, title, len(rows))
		p.Table("  ", rows)
		p.Blank()
	}
}

func decisionCell(decision policy.Decision) report.Styled {
	switch decision {
	case policy.Block:
		return report.Alarm.Of(decision.String())
	case policy.Review, policy.Investigate:
		return report.Yellow.Of(decision.String())
	}
	return report.Plain.Of(decision.String())
}

func printItem(p *report.Printer, it item) {
	p.Table("  ", [][]report.Styled{{
		decisionCell(it.decision), report.Bold.Of(it.entry.Target.Value), report.Dim.Of(joinPresent(", ", whereabouts(it.entry), role(it.entry))),
	}})
	for _, reason := range it.reasons {
		if !it.findingsTell(reason) {
			p.Linef("    %s %s", reason.Message, report.Dim.Of("["+string(reason.Rule)+"]"))
		}
	}
	rows := make([][]report.Styled, len(it.findings))
	for i, f := range it.findings {
		rows[i] = []report.Styled{
			report.Plain.Of(f.ID), report.SeverityCell(f.Severity).Style.Of(f.severityText()), report.Plain.Of(f.standing()),
			report.Plain.Of(f.fixPhrase()), report.Dim.Of(safetext.Line(f.Summary, maxTextSummary)),
		}
	}
	p.Table("    ", rows)
	if len(it.findings) > 0 && it.advice != nil {
		p.Linef("    -> %s", briefRemedy(it.findings[0]))
	}
	p.Blank()
}

func (f finding) fixPhrase() string {
	if f.Fixed != "" && !f.Malicious {
		return "fixed in " + f.Fixed
	}
	return f.fixText()
}

func existingRows(v *view) [][]report.Styled {
	rows := make([][]report.Styled, len(v.existing))
	for i, it := range v.existing {
		var parts []string
		for _, f := range it.findings {
			parts = append(parts, f.ID)
		}
		parts = []string{someOf(parts, maxNamed)}
		for _, reason := range it.otherReasons() {
			parts = append(parts, reason.Message)
		}
		rows[i] = []report.Styled{report.Dim.Of(it.decision.String()), report.Plain.Of(it.entry.Target.Value), report.Dim.Of(joinPresent("; ", parts...))}
	}
	return rows
}

func waiverRows(v *view) [][]report.Styled {
	rows := make([][]report.Styled, len(v.waivers))
	for i, w := range v.waivers {
		rows[i] = []report.Styled{report.Plain.Of(w.what), report.Plain.Of(w.entry.Target.Value), report.Plain.Of(w.Reason), report.Dim.Of(w.terms())}
	}
	return rows
}

func gapRows(v *view) [][]report.Styled {
	rows := make([][]report.Styled, len(v.gaps))
	for i, g := range v.gaps {
		rows[i] = []report.Styled{report.Yellow.Of(g.Code), report.Plain.Of(joinPresent(": ", g.Subject, g.Message))}
	}
	return rows
}

func printSteps(p *report.Printer, v *view) {
	steps, more := v.steps()
	if len(steps) == 0 {
		return
	}
	p.Linef("%s", report.Bold.Of("What to do first"))
	for i, s := range steps {
		p.Linef("  %d. %s: %s", i+1, report.Bold.Of(s.title()), s.detail)
		if how := s.howTo(); how != "" {
			p.Linef("     %s", how)
		}
		if commands := s.commands(); commands != "" {
			p.Linef("     $ %s", commands)
		}
	}
	if more > 0 {
		p.Linef("  %s above", strings.TrimSpace(andMore(more)))
	}
	p.Blank()
}
