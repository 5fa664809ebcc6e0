package policy

import (
	"fmt"
	"slices"
	"testing"
)

// TestImport reads each file, and then the policy that is written from it.
func TestImport(t *testing.T) {
	for _, c := range []struct {
		name, folder, text string
		want               []string
		skipped            int
	}{
		{".trivyignore", ".", `# Accepted: "test" only,
# see the wiki
CVE-2021-0001 exp:2027-01-31
cve-2021-0002
# {{ignores}}
GHSA-aaaa-aaaa-aaaa

CVE-2021-0003 # not reachable
CVE-2021-0004
AVD-DS-0002
generic-unwanted-rule`, []string{
			`CVE-2021-0001|any package|[]|2027-01-31|Accepted: "test" only, see the wiki`,
			`CVE-2021-0002|any package|[]|2026-05-30|Accepted: "test" only, see the wiki`,
			"GHSA-aaaa-aaaa-aaaa|any package|[]|2026-05-30|{{ignores}}",
			"CVE-2021-0003|any package|[]|2026-05-30|not reachable",
			"CVE-2021-0004|any package|[]|2026-05-30|Imported from .trivyignore, which gave no reason.",
		}, 2},
		{".trivyignore.yaml", ".", `vulnerabilities:
  - id: CVE-2021-0001
    paths: ["docs/**"]
    purls: ["pkg:npm/%40acme/ui@1.0.0", "pkg:maven/org.acme/core"]
    statement: Docs only
    expired_at: 2027-01-31
  - id: CVE-2021-0002
    purls: ["not a purl"]
secrets:
  - id: aws-access-key-id
`, []string{
			"CVE-2021-0001|npm:@acme/ui@1.0.0|[docs/**]|2027-01-31|Docs only",
			"CVE-2021-0001|Maven:org.acme:core|[docs/**]|2027-01-31|Docs only",
		}, 2},
		{"osv-scanner.toml", ".", `[[IgnoredVulns]]
id = "GO-2022-0968"
ignoreUntil = 2027-01-31
reason = """No SSH
server: é"""
[[PackageOverrides]]
name = "lib"
ecosystem = "Go"
version = "1.0.0"
ignore = true
effectiveUntil = 2027-02-01T10:00:00Z
reason = "Vendored"
[[PackageOverrides]]
group = "dev"
ignore = true
[[PackageOverrides]]
name = "lib"
vulnerability.ignore = true
[[PackageOverrides]]
name = "lib"
ecosystem = "npm"
license.override = ["MIT"]
`, []string{
			"GO-2022-0968|any package|[]|2027-01-31|No SSH server: é",
			"*|Go:lib@1.0.0|[]|2027-02-01|Vendored",
			"licence|Go:lib@1.0.0|2027-02-01|Vendored",
		}, 3},
		{"osv-scanner.toml", "web", "[[IgnoredVulns]]\nid = 'CVE-2021-0001'\nreason = 'r'\nignoreUntil = '2027-01-31T00:00:00Z'", []string{"CVE-2021-0001|any package|[web]|2027-01-31|r"}, 0},
	} {
		var carried Carried
		must(t, carried.Import(c.name, c.text, c.folder, today))
		p := mustOpen(t, Template(carried))
		var got []string
		for _, i := range p.Ignores {
			got = append(got, fmt.Sprintf("%s|%s|%v|%s|%s", i.ID, i.Package, i.Paths, i.Expires, i.Reason))
		}
		for _, e := range p.Licenses.Exceptions {
			got = append(got, fmt.Sprintf("licence|%s|%s|%s", e.Package, e.Expires, e.Reason))
		}
		if !slices.Equal(got, c.want) || len(carried.Skipped) != c.skipped {
			t.Errorf("%s: got %q, and skipped %v", c.name, got, carried.Skipped)
		}
	}
}

func TestImportFaults(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{".trivyignore", "\nCVE-2021-0001 exp:soon\n", `:2: "soon" is not a date`},
		{".trivyignore", "[[IgnoredVulns]]\n", ":1: not a list of ids"},
		{"a.toml", "[[IgnoredVulns]]\nid = 'CVE-2021-0001'\nuntil = 2020-01-01\n", ":3: not an osv-scanner.toml: unknown key"},
		{"a.toml", "id =\n", ":1: not an osv-scanner.toml"},
		{"a.yaml", "ignore:\n- vulnerability: CVE-2021-0001\n", `:1: unknown key "ignore"`},
	} {
		wantInvalid(t, new(Carried).Import(c.name, c.text, ".", today), c.want)
	}
}
