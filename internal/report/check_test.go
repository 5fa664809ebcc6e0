package report

import (
	"strings"
	"testing"

	"github.com/vulngraph/vulngraph/internal/check"
)

func TestOutcomeSaysWhatIsAffected(t *testing.T) {
	for affected, want := range []string{
		"AFFECTED  the snapshot knows an advisory that was named; 0 of 2 packages\n",
		"AFFECTED  1 of 2 packages\n",
	} {
		var out strings.Builder
		NewPrinter(&out, false).outcome(&check.Result{Summary: check.Summary{Outcome: check.Affected, Packages: 2, AffectedPackages: affected}})
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
