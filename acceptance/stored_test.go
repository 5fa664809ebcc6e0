package acceptance

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"
)

// Each folder of testdata holds what one released format wrote, and is never
// edited: a signed, published release, and the data folder that installed it.
// Both hold the demo's sample, a name list, a team's own list and two licences.
func TestStoredDataStillOpens(t *testing.T) {
	archives, err := filepath.Glob("testdata/v*/stored.zip")
	if err != nil || len(archives) == 0 {
		t.Fatal("no stored data", err)
	}
	for _, path := range archives {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			m := newMachine(t)
			archive, err := zip.OpenReader(path)
			must(t, err)
			defer archive.Close()
			must(t, os.CopyFS(m.project, archive))
			const vulngraph = "vulngraph --max-age 36500d --json "
			m.succeed(vulngraph + "update --offline-dir site --public-key team.pub")
			for _, home := range []string{m.data, "installed"} {
				for args, want := range map[string]string{
					"status":                       `"integrity":"verified"`,
					"check npm:lodash@4.17.15":     `"fixed":"4.17.19"`,
					"check CVE-2024-4577":          `"cvss":9.8`,
					"check npm:left-pad@1.3.0":     `"coverage":"listed"`,
					"check npm:wormy@1.0.0":        `"malicious":true`,
					"advisory GHSA-35jh-r3h4-6jhm": `"details":"Stored apart from what matching reads."`,
					"license LICENSE":              `"verdict":"SAFE","spdx":"MIT"`,
				} {
					m.expect(0, "VULNGRAPH_HOME="+home+" "+vulngraph+args, want)
				}
			}
			// The stored folder still trusts its key, and so refuses what that did not sign.
			m.expect(1, "rm site/*/*.minisig && VULNGRAPH_HOME=installed "+vulngraph+"update --offline-dir site", "has no signature")
		})
	}
}
