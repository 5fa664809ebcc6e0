package license

import "testing"

func newJudge(t testing.TB, options Options, rules ...Rule) *Judge {
	t.Helper()
	if rules == nil {
		rules = BuiltinRules()
	}
	var err error
	if options.Rules, err = ReadRules(rules); err != nil {
		t.Fatal(err)
	}
	return NewJudge(options)
}

func TestDeclarations(t *testing.T) {
	judge := newJudge(t, Options{})
	for _, c := range []struct {
		field, spdx string
		verdict     Verdict
		policyID    string
	}{
		{"mit", "MIT", Safe, "permissive"},
		{"The MIT License (MIT)", "MIT", Safe, "permissive"},
		{"Apache 2", "Apache-2.0", Safe, "permissive"},
		{"The Apache Software License, Version 2.0", "Apache-2.0", Safe, "permissive"},
		{"https://www.apache.org/licenses/LICENSE-2.0.txt", "Apache-2.0", Safe, "permissive"},
		{"MIT/Apache-2.0", "MIT OR Apache-2.0", Safe, "permissive"},
		{"License :: OSI Approved :: BSD License", "LicenseRef-BSD", Safe, "permissive"},
		{"License :: OSI Approved :: GNU General Public License v2 or later (GPLv2+)", "GPL-2.0-or-later", Forbidden, "copyleft"},
		{"License :: OSI Approved :: GNU Library or Lesser General Public License (LGPL)", "LGPL-2.0-or-later", Review, "default"},
		{"License :: Other/Proprietary License", "LicenseRef-Proprietary", Forbidden, "commercial-use"},
		{"Unlicense", "Unlicense", Safe, "permissive"},
		{"UNLICENSED", "LicenseRef-UNLICENSED", Forbidden, "commercial-use"},
		{"(GPL-3.0 or MIT)", "GPL-3.0-only OR MIT", Safe, "permissive"},
		{"MIT AND GPL-2.0+", "MIT AND GPL-2.0-or-later", Forbidden, "copyleft"},
		{"MIT OR ISC AND GPL-3.0-only", "MIT OR (ISC AND GPL-3.0-only)", Safe, "permissive"},
		{"(MIT OR ISC) AND GPL-3.0-only", "(MIT OR ISC) AND GPL-3.0-only", Forbidden, "copyleft"},
		{"MIT, AGPLv3", "MIT AND AGPL-3.0-only", Forbidden, "copyleft"},
		{"GPL v2 or later OR MPL-2.0", "GPL-2.0-or-later OR MPL-2.0", Review, "default"},
		{"GPL-2.0-only WITH Classpath-exception-2.0", "GPL-2.0-only WITH Classpath-exception-2.0", Review, "default"},
		{"GPL-2.0-with-classpath-exception", "GPL-2.0-only WITH Classpath-exception-2.0", Review, "default"},
		{"GPL-3.0-only WITH Made-Up", "GPL-3.0-only WITH Made-Up", Forbidden, "copyleft"},
		{"Apache-2.0 WITH LLVM-exception", "Apache-2.0 WITH LLVM-exception", Safe, "permissive"},
		{"Apache 2.0 with Commons Clause", "Apache-2.0 WITH Commons-Clause", Forbidden, "commercial-use"},
		{"MIT WITH Made-Up", "MIT WITH Made-Up", Review, "default"},
		{"CC-BY-NC-4.0", "CC-BY-NC-4.0", Forbidden, "commercial-use"},
		{"BSL-1.0", "BSL-1.0", Safe, "permissive"},
		{"BSL-1.1", "BUSL-1.1", Forbidden, "commercial-use"},
		{"BSD-3-Clause-No-Nuclear-License", "BSD-3-Clause-No-Nuclear-License", Review, "default"},
		{"LicenseRef-MIT", "LicenseRef-MIT", Review, "default"},
		{"MIT AND LicenseRef-Acme", "MIT AND LicenseRef-Acme", Review, "default"},
		{"MIT (non-commercial only)", "", Review, "default"},
		{"MIT OR", "", Review, "default"},
		{"(MIT", "", Review, "default"},
		{"SEE LICENSE IN EULA.txt", "", Review, "default"},
		{"NOASSERTION", "", Review, "default"},
	} {
		got := judge.Declared(t.Context(), c.field)
		if got.SPDX != c.spdx || got.Verdict != c.verdict || got.PolicyID != c.policyID || got.Evidence == "" {
			t.Errorf("%s: got %+v, want %s, %s by %s", c.field, got, c.spdx, c.verdict, c.policyID)
		}
	}
}

func TestAFileNameIsNoLicenceID(t *testing.T) {
	judge := newJudge(t, Options{})
	for _, field := range []string{"LICENSE.txt", "LICENSE", "Licence.md", "COPYING", "docs/terms.html", "EULA.rtf", "MIT OR LICENSE.txt"} {
		if got := judge.Declared(t.Context(), field); got.Method != MethodNone || got.SPDX != "" || got.Verdict != Review {
			t.Errorf("%s: %+v", field, got)
		}
	}
}

func TestTheClosestRuleWins(t *testing.T) {
	judge := newJudge(t, Options{},
		Rule{ID: "all", Sentence: "All copyleft is forbidden"},
		Rule{ID: "weak", Sentence: "Weak copyleft is fine"},
		Rule{ID: "family", Sentence: "EPL needs review"},
		Rule{ID: "id", Verdict: "safe", Licenses: []string{"EPL-2.0", "GPL-3.0", "LicenseRef-Acme", "AGPL-3.0-only WITH Ours"}},
		Rule{ID: "rest", Verdict: "safe", Otherwise: true},
	)
	for field, want := range map[string]string{
		"GPL-2.0-only": "all", "MPL-2.0": "weak", "EPL-1.0": "family", "EPL-2.0": "id", "GPL-2.0-or-later": "id",
		"licenseref-acme": "id", "AGPL-3.0 WITH Ours": "id", "AGPL-3.0": "all", "MIT": "rest", "LicenseRef-Other": "default",
	} {
		if got := judge.Declared(t.Context(), field); got.PolicyID != want {
			t.Errorf("%s: decided by %s, want %s", field, got.PolicyID, want)
		}
	}
}
