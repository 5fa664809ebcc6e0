package eval

import (
	"testing"
	"time"

	"github.com/vulngraph/vulngraph/internal/audit"
	"github.com/vulngraph/vulngraph/internal/check"
	"github.com/vulngraph/vulngraph/internal/license"
	"github.com/vulngraph/vulngraph/internal/license/evidence"
	"github.com/vulngraph/vulngraph/internal/policy"
	"github.com/vulngraph/vulngraph/internal/testkit/snapkit"
)

func TestGoldenSet(t *testing.T) {
	suite, err := Load("testdata/golden.yaml")
	if err != nil {
		t.Fatal(err)
	}
	rules, err := policy.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	snap := snapkit.Corpus(t)
	judge := license.NewJudge(license.Options{Rules: rules.Licenses.Rules, Data: func() ([]byte, error) {
		section, _, err := snap.Section(license.Section)
		return section, err
	}})
	result, err := Run(t.Context(), suite, Options{Threshold: 1, Audit: audit.Options{
		Checker: check.New(snap, check.Conditions{}), Policy: rules, Licenses: evidence.Options{Judge: judge},
		Now: time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC),
	}})
	if err != nil {
		t.Fatal(err)
	}
	for _, outcome := range result.Outcomes {
		if !outcome.Correct {
			t.Errorf("%s:%d: %s: expected %s (%s), got %s %q, not fired: %v",
				suite.Path, outcome.Line, outcome.Name, outcome.Expected, outcome.Why, outcome.Actual, outcome.Reasons, outcome.MissingRules)
		}
	}
	if s := result.Summary; !s.Passed || s.Cases < 100 || len(s.Verdicts) != len(verdicts()) {
		t.Errorf("want at least 100 cases, all right, and every verdict among them: %+v", s)
	}
}
