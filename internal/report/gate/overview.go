package gate

import (
	"strconv"
	"time"

	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/license"
	"github.com/vulngraph/vulngraph/internal/policy"
	"github.com/vulngraph/vulngraph/internal/report"
	"github.com/vulngraph/vulngraph/internal/verdict"
)

// commitDigits is enough to tell the commits of any repository apart.
const commitDigits = 12

// headline never lets a pass read as an all-clear.
func (v *view) headline() string {
	switch {
	case len(v.Errors) > 0:
		return "Failed: the audit is incomplete"
	case !v.Summary.Passed:
		return "Failed: " + v.Summary.Decision.String()
	case len(v.existing) > 0:
		return "Passed, with open issues"
	case len(v.findings) > 0:
		return "Passed, with findings"
	case len(v.gating)+len(v.waivers) > 0:
		return "Passed, with open issues"
	case len(v.gaps) > 0:
		return "Passed, with gaps"
	}
	return "Passed"
}

// isSpotless is true where there is nothing at all to tell.
func (v *view) isSpotless() bool {
	return v.Summary.Passed && len(v.gating)+len(v.existing)+len(v.waivers)+len(v.gaps) == 0
}

// overview sums the result up, a sentence for each side of it.
func (v *view) overview() []string {
	s := &v.Summary
	var lines []string
	if base := s.Base; base != nil {
		lines = append(lines, "Against "+base.Ref+" ("+base.Commit[:min(len(base.Commit), commitDigits)]+"): "+
			report.Count(base.New, "new finding")+", "+report.Number(base.Existing)+" there already, "+report.Number(base.Fixed)+" fixed.")
	}
	switch {
	case s.Packages > 0:
		lines = append(lines, v.findingsSentence())
	case len(v.findings) == 0:
		lines = append(lines, "No package was checked.")
	}
	if unchecked := s.Coverage[check.Unchecked]; unchecked > 0 {
		lines = append(lines, report.Count(unchecked, "entry")+" could not be checked.")
	}
	if s.Licenses.Packages > 0 {
		lines = append(lines, v.licenseSentence())
	}
	policyName := "The built-in policy"
	if s.Policy.Path != "" {
		policyName = "The policy in " + s.Policy.Path
	}
	if s.Policy.FromBase {
		policyName += ", as the base has it,"
	}
	threshold := s.FailOn.String()
	if s.FailOn < policy.Block {
		threshold += " or stricter"
	}
	return append(lines, policyName+" decides "+s.Decision.String()+"; the audit fails on "+threshold+".")
}

func (v *view) findingsSentence() string {
	s := &v.Summary
	scope := report.Count(s.Packages, "package")
	if len(s.Files) > 0 {
		scope += " (" + s.Files[0].Path + andMore(len(s.Files)-1) + ")"
	}
	if s.Findings == 0 {
		return "No findings among " + scope + "."
	}
	var counts []string
	for _, severity := range []verdict.Severity{verdict.Critical, verdict.High, verdict.Medium, verdict.Low, verdict.Unrated} {
		if n := s.Severities[severity]; n > 0 {
			counts = append(counts, report.Number(n)+" "+report.SeverityCell(severity).Text)
		}
	}
	sentence := report.Count(s.Findings, "finding") + " in " + report.Number(s.AffectedPackages) + " of " + scope + ": " + join(counts)
	if s.Ignored > 0 {
		sentence += "; " + report.Number(s.Ignored) + " of them ignored"
	}
	return sentence + "."
}

func (v *view) licenseSentence() string {
	licenses := &v.Summary.Licenses
	sentence := "Licences found for " + report.Number(licenses.Resolved) + " of " + report.Count(licenses.Packages, "package") + " (" + v.licenseShare() + ")"
	var counts []string
	if n := licenses.Verdicts[license.Forbidden]; n > 0 {
		counts = append(counts, report.Number(n)+" forbidden")
	}
	if n := licenses.Verdicts[license.Review]; n > 0 {
		counts = append(counts, report.Number(n)+" to review")
	}
	return joinPresent(": ", sentence, join(counts)) + "."
}

// licenseShare rounds down, so that only all is 100%.
func (v *view) licenseShare() string {
	licenses := &v.Summary.Licenses
	share := 100 * licenses.Resolved / max(1, licenses.Packages)
	if share == 0 && licenses.Resolved > 0 {
		return "<1%"
	}
	return strconv.Itoa(share) + "%"
}

func (v *view) age() time.Duration { return max(0, v.Now.Sub(v.DataAsOf)) }

// ageDays is the age for programs. A finer unit would make each run's bytes differ.
func (v *view) ageDays() int { return int(v.age() / (24 * time.Hour)) }

func (v *view) dataAsOf() string { return v.DataAsOf.UTC().Format(time.RFC3339) }

// dataAge is the age for people.
func (v *view) dataAge() string {
	return "data of " + v.DataAsOf.UTC().Format("2006-01-02 15:04 MST") + ", " + report.Age(v.age()) + " old"
}

// gatingTitle names the section of what the gate judged.
func (v *view) gatingTitle() string {
	if v.Summary.Base != nil {
		return "New in this change"
	}
	return "Needs attention"
}

const existingTitle = "Already in the base, so not gating"
