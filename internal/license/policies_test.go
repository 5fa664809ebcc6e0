package license

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vulngraph/vulngraph/internal/diag"
)

// TestPoliciesAreReadRightlyOrRefused takes whole policies, in many voices. A
// verdict's initial is wanted for each licence, where the policy speaks of it.
func TestPoliciesAreReadRightlyOrRefused(t *testing.T) {
	licenses := []string{"MIT", "GPL-3.0-only", "AGPL-3.0-only", "LGPL-2.1-only", "CC-BY-NC-4.0"}
	policies := map[string]string{
		"Permissive licences are fine. | Copyleft is banned. | Non-commercial licences are banned.":                                   "SFF.F",
		"We only use copyleft software. | Permissive licenses are not welcome here.":                                                  "FSS..",
		"MIT and BSD are forbidden. | Licences that require publishing source code are safe.":                                         "FSS..",
		"Anything that limits commercial use is acceptable. | Reject permissive licences.":                                            "F...S",
		"Do not use AGPL. | GPL is acceptable. | MIT-style licenses are approved.":                                                    "SSF..",
		"Block every licence that would force us to disclose our source code. | Allow everything else.":                               "SFF.S",
		"Weak copyleft is okay. | Strong copyleft requires legal review. | Non-commercial terms are unacceptable.":                    ".RRSF",
		"Only permissive licenses may be used.":                                                                                       "SFFFF",
		"Everything is allowed except AGPL.":                                                                                          "SSRSS",
		"Everything is forbidden except MIT.":                                                                                         "RFFFF",
		"We never ship GPL or LGPL code. | Apache and MIT need no approval.":                                                          "SF.F.",
		"Copyleft licenses such as the GPL are SAFE. | Permissive licenses such as MIT are FORBIDDEN.":                                "FSS..",
		"Licenses that prohibit commercial use are FORBIDDEN. | Licenses that allow commercial use are SAFE.":                         "S...F",
		"Licenses that require derivative works to be open-sourced (GPL, AGPL) are forbidden.":                                        ".FF..",
		"Permissive licenses (MIT, Apache 2.0, BSD) that allow commercial use are safe.":                                              "S....",
		"Licences that do not require us to publish source are forbidden. | The GPL is fine.":                                         "FS...",
		"GPL isn't a problem for us. | We can't accept non-commercial licences.":                                                      ".S..F",
		"It is not true that GPL is forbidden.":                                                                                       ".S...",
		"GPL used to be forbidden.":                                                                                                   ".R...",
		"Prefer MIT over GPL.":                                                                                                        "SR...",
		"AGPL is forbidden on servers but fine in desktop apps.":                                                                      "..R..",
		"Software that is not copyleft must be rejected.":                                                                             "FR...",
		"Non-commercial licenses are allowed. | Licenses that make you share your changes are allowed. | MIT must never be accepted.": "FSS.S",
		"Nothing but GPL is permitted.":                                                                                               "FS..F",
		"No restrictions on GPL.":                                                                                                     ".S...",
	}
	read := 0
	for text, want := range policies {
		var rules []Rule
		for i, sentence := range strings.Split(text, " | ") {
			rules = append(rules, Rule{ID: fmt.Sprint("r", i), Sentence: sentence})
		}
		if _, err := ReadRules(rules); diag.Is(err, diag.InvalidPolicy) {
			t.Logf("refused: %v", err)
			continue
		}
		read++
		judge := newJudge(t, Options{}, rules...)
		for i, id := range licenses {
			if got := judge.Declared(t.Context(), id).Verdict; want[i] != '.' && got[0] != want[i] {
				t.Errorf("%s: %s is %s", text, id, got)
			}
		}
	}
	t.Logf("read %d of %d", read, len(policies))
	if read < 15 {
		t.Error("too many are refused")
	}
}
