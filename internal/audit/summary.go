package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/license"
	"github.com/vulngraph/vulngraph/internal/policy"
)

// judgeRun applies the rules that concern no one entry.
func (r *Result) judgeRun(request check.Request, opts Options) {
	add := func(rule policy.Rule, decision policy.Decision, message string, existing bool) {
		r.Summary.Reasons = append(r.Summary.Reasons, policy.Reason{Rule: rule, Decision: decision, Message: message, Existing: existing})
	}
	for _, failure := range request.Failures {
		add(policy.RuleUnreadableFile, policy.Block, failure.Error(), false)
	}
	switch {
	case opts.StaleSources:
		const message = "the exploit data (KEV or EPSS) is stale, so the guardrail on exploited findings cannot be trusted"
		add(policy.RuleIncompleteData, policy.Block, message, false)
		r.Errors = append(r.Errors, diag.Message{Code: diag.DatasetStale, Message: message, Hint: "run `vulngraph update`; --max-age raises the limit"})
	case opts.Checker.Conditions().Degraded:
		add(policy.RuleIncompleteData, policy.Investigate, "the data is incomplete, so a decision may be too mild", false)
	}
	var old map[string]bool
	if opts.Base != nil {
		old = opts.Base.oldDirectOnly(request)
	}
	for _, inventory := range request.Files {
		if !inventory.DirectOnly {
			continue
		}
		add(policy.RuleCoverage, opts.Policy.Coverage[check.Unchecked], inventory.Path+" names only direct dependencies", old[inventory.Path])
		if opts.Base != nil && !old[inventory.Path] {
			add(policy.RuleNewGap, policy.Review, "what the dependencies of "+inventory.Path+" pull in is not checked, and the base had no such gap", false)
		}
	}
}

func (r *Result) summarize(opts Options) {
	s := &r.Summary
	s.Summary, s.FailOn = r.Check.Summary, opts.FailOn
	s.Decision, s.Decisions, s.Rules = policy.Strictest(s.Reasons), map[policy.Decision]int{}, map[policy.Rule]int{}
	for i := range r.Entries {
		entry := &r.Entries[i]
		s.Decision = max(s.Decision, entry.Decision)
		s.Decisions[entry.Decision]++
		for _, rule := range entry.Rules {
			s.Rules[rule]++
		}
		if entry.Ignored != nil {
			s.Ignored++
		}
		for _, finding := range entry.Findings {
			if finding.Ignored != nil {
				s.Ignored++
			}
		}
	}
	s.Passed = s.Decision < s.FailOn && len(r.Errors) == 0
	s.Licenses = summarizeLicenses(r.Entries)
	s.Policy = PolicySummary{Source: opts.Policy.Source, Path: opts.Policy.Path, FromBase: opts.Base != nil && opts.Base.policyFromBase}
}

func summarizeLicenses(entries []Entry) LicenseSummary {
	summary := LicenseSummary{Verdicts: map[license.Verdict]int{}}
	// hints counts, for each file, the packages that each hint is given for.
	hints := map[string]map[string]int{}
	for i := range entries {
		found := entries[i].License
		if found == nil {
			continue
		}
		summary.Packages++
		if found.Found {
			summary.Resolved++
			summary.Verdicts[found.Verdict]++
			continue
		}
		for _, file := range inventoriesOf(entries[i].Observation) {
			if hints[file] == nil {
				hints[file] = map[string]int{}
			}
			hints[file][found.Hint]++
		}
	}
	if summary.Packages > 0 {
		// Rounding down keeps one missing licence among many from showing as none.
		summary.Share = float64(summary.Resolved*10_000/summary.Packages) / 10_000
	}
	for _, file := range slices.Sorted(maps.Keys(hints)) {
		missing, counts := MissingLicenses{File: file}, hints[file]
		for _, count := range counts {
			missing.Packages += count
		}
		missing.Advice = slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })
		summary.Missing = append(summary.Missing, missing)
	}
	return summary
}

// inventoriesOf returns the files that name a package, or "" for one that was named directly.
func inventoriesOf(observation *check.Observation) []string {
	if len(observation.Locations) == 0 {
		return []string{""}
	}
	files := make([]string, len(observation.Locations))
	for i, location := range observation.Locations {
		files[i] = location.Inventory.Path
	}
	return slices.Compact(files)
}
