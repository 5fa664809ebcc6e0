package gate

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vulngraph/vulngraph/internal/audit"
	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/license"
	"github.com/vulngraph/vulngraph/internal/lockfile"
	"github.com/vulngraph/vulngraph/internal/policy"
	"github.com/vulngraph/vulngraph/internal/report"
	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/verdict"
)

const (
	// maxText bounds any one value from a package, a feed or a policy.
	maxText = 1000
	// maxNamed is the most names in a sentence.
	maxNamed = 5
	// commitDigits is enough to tell the commits of any repository apart.
	commitDigits = 12
)

// clean makes outside text one bounded line with nothing hidden in it.
func clean(text string) string { return safetext.Line(text, maxText) }

func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

func join[Word ~string](words []Word) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}

func someOf(names []string, limit int) string {
	return join(names[:min(len(names), limit)]) + andMore(len(names)-limit)
}

func andMore(n int) string {
	if n <= 0 {
		return ""
	}
	return " and " + report.Number(n) + " more"
}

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
	if v.Sample {
		return "built-in sample, not real data"
	}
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

func (f finding) standing() string {
	switch {
	case f.Malicious:
		return "malware"
	case f.Informational != "":
		return f.Informational
	}
	return f.Verdict.Disposition.String()
}

func (f finding) severityText() string {
	word := report.SeverityCell(f.Severity).Text
	if f.Metadata.CVSS == nil {
		return word
	}
	return word + " " + decimals(*f.Metadata.CVSS, 1)
}

// epssText keeps the extremes from being rounded to a certainty.
func (f finding) epssText() string {
	switch epss := f.Metadata.EPSS; {
	case epss == nil:
		return ""
	case *epss < 0.001:
		return "<0.1%"
	case *epss > 0.999:
		return ">99.9%"
	default:
		return decimals(*epss*100, 1) + "%"
	}
}

func (f finding) fixText() string {
	switch {
	case f.entry.Target.Type == check.AdvisoryTarget:
		return ""
	case f.Malicious:
		return "remove"
	}
	return cmp.Or(f.Fixed, "no fix")
}

// weaknesses are the finding's CWE numbers.
func (f finding) weaknesses() []int {
	var numbers []int
	for _, evidence := range f.Evidence {
		if number, err := strconv.Atoi(strings.TrimPrefix(evidence.Assertion, "CWE-")); err == nil && evidence.Classification == verdict.Weakness {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func decimals(value float64, places int) string { return strconv.FormatFloat(value, 'f', places, 64) }

// advisoryURL is empty for an id that no public database is known to have, such as a company's own.
func advisoryURL(id string) string {
	switch prefix, _, _ := strings.Cut(id, "-"); prefix {
	case "CVE":
		return "https://www.cve.org/CVERecord?id=" + url.QueryEscape(id)
	case "GHSA", "GO", "PYSEC", "RUSTSEC", "MAL", "OSV", "EEF":
		return "https://osv.dev/vulnerability/" + url.QueryEscape(id)
	}
	return ""
}

func place(location check.Location) string {
	if location.Line == 0 {
		return location.File
	}
	return location.File + ":" + strconv.Itoa(location.Line)
}

// whereabouts gives the first place of an entry that is more than a file itself.
func whereabouts(entry *audit.Entry) string {
	files := filesOf(locationsOf(entry))
	if len(files) == 0 || !isPackage(entry) {
		return ""
	}
	return place(files[0]) + andMore(len(files)-1)
}

// role says how the project comes to need a package, as far as its files tell.
func role(entry *audit.Entry) string {
	var dev, reach string
	if entry.Dev {
		dev = "dev"
	}
	for _, location := range locationsOf(entry) {
		switch {
		case location.Direct != nil && *location.Direct:
			reach = "direct"
		case reach == "" && len(location.Paths) > 0 && len(location.Paths[0]) > 1:
			reach = "via " + location.Paths[0][0]
		}
	}
	return joinPresent(", ", dev, reach)
}

func (w waiver) terms() string {
	var expiry string
	if w.Expires != "" {
		expiry = "until " + string(w.Expires)
	}
	return joinPresent(", ", w.Status, w.Justification, expiry, w.Origin.String())
}

// ignoreNote is empty for a finding that is not ignored.
func (f finding) ignoreNote() string {
	if f.ruling.Ignored == nil {
		return ""
	}
	return joinPresent(": ", "Ignored", f.ruling.Ignored.Reason) + " (" + waiver{Waiver: f.ruling.Ignored}.terms() + ")"
}

func licenseName(found *audit.License) string {
	if !found.Found {
		return "not found"
	}
	return cmp.Or(found.SPDX, "unidentified")
}

// versionOf is empty where the file pins no release.
func versionOf(entry *audit.Entry) string {
	if gap := entry.Observation.Gap; gap != nil && gap.Code != lockfile.EcosystemMissing && gap.Code != lockfile.UnorderedVersion {
		return ""
	}
	return entry.Target.Version
}

func purlOf(entry *audit.Entry) string {
	pkg := entry.Target.Package()
	pkg.Version = versionOf(entry)
	return pkg.PURL()
}
