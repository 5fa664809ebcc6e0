package policy

import (
	"slices"
	"strings"
)

// Decision is what a policy says to do. A greater value is stricter, and the
// zero value means that nothing was decided.
type Decision uint8

// The decisions, mildest first.
const (
	Proceed Decision = iota + 1
	Monitor
	Investigate
	Review
	Block
)

var decisionNames = [...]string{"", "proceed", "monitor", "investigate", "review", "block"}

func (d Decision) String() string { return decisionNames[d] }

// MarshalText writes the decision's name.
func (d Decision) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// ParseDecision reads a decision's name in any letter case.
func ParseDecision(text string) (Decision, bool) {
	index := slices.Index(decisionNames[:], strings.ToLower(strings.TrimSpace(text)))
	return Decision(max(index, 0)), index > 0
}

// Decisions lists the decisions, mildest first.
func Decisions() []Decision { return []Decision{Proceed, Monitor, Investigate, Review, Block} }

// Rule is the code of a rule. Programs match on it, so it is never renamed.
type Rule string

// The rules that judge one target.
const (
	RuleMalicious        Rule = "FORBIDDEN_BY_GUARDRAIL_MALICIOUS"
	RuleExploited        Rule = "FORBIDDEN_BY_GUARDRAIL_EXPLOITED"
	RuleCount            Rule = "FORBIDDEN_BY_GUARDRAIL_COUNT"
	RuleSeverity         Rule = "FORBIDDEN_BY_GUARDRAIL_SEVERITY"
	RuleLicenseForbidden Rule = "FORBIDDEN_BY_LICENSE"
	RuleLicenseReview    Rule = "LICENSE_REVIEW"
	RuleLicenseUnknown   Rule = "LICENSE_UNKNOWN"
	RuleDisposition      Rule = "DISPOSITION"
	RuleCoverage         Rule = "COVERAGE"
)

// The rules that judge a change against its base.
const (
	RuleNewGap        Rule = "NEW_GAP"
	RulePolicyChanged Rule = "POLICY_CHANGED"
)

// The rules that judge a run as a whole.
const (
	RuleUnreadableFile Rule = "UNREADABLE_FILE"
	RuleIncompleteData Rule = "INCOMPLETE_DATA"
)

// Rules lists every rule, in the order that results give them.
func Rules() []Rule {
	return []Rule{
		RuleMalicious, RuleExploited, RuleCount, RuleSeverity, RuleLicenseForbidden, RuleLicenseReview, RuleLicenseUnknown,
		RuleDisposition, RuleCoverage, RuleNewGap, RulePolicyChanged, RuleUnreadableFile, RuleIncompleteData,
	}
}

// Reason is one rule that fired.
type Reason struct {
	Rule     Rule     `json:"rule"`
	Decision Decision `json:"decision"`
	// Message gives the figures that tripped the rule.
	Message string `json:"message"`
	// File and Line place a reason that concerns the run, where a file is at fault.
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
	// Existing marks what the base had already. It is listed, and does not gate.
	Existing bool `json:"existing,omitzero"`
}

// Strictest returns the strictest decision among the reasons that gate.
func Strictest(reasons []Reason) Decision {
	strictest := Proceed
	for _, reason := range reasons {
		if !reason.Existing {
			strictest = max(strictest, reason.Decision)
		}
	}
	return strictest
}
