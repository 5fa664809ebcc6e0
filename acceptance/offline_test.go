package acceptance

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vulngraph/vulngraph/internal/testkit"
)

// offlineCommands is a script that runs every command that needs neither the
// network nor a writable data folder. It names files by their whole paths.
func (m *machine) offlineCommands() string {
	writeFile(m.T, filepath.Join(m.root, "golden.yaml"), goldenCases)
	m.succeed("vulngraph scan && vulngraph policy init")
	lockfile, policy := filepath.Join(m.project, "package-lock.json"), filepath.Join(m.project, ".vulngraph", "policy.yaml")
	var lines []string
	for _, args := range []string{
		"check CVE-2024-4577 npm:lodash@4.17.15 " + lockfile, "fix " + lockfile, "advisory CVE-2021-44228", "status", "capabilities", "demo",
		"license --spdx GPL-3.0-only --policy " + policy, "policy explain --policy " + policy, "eval --policy " + policy + " " + filepath.Join(m.root, "golden.yaml"),
	} {
		lines = append(lines, "vulngraph --offline "+args, "vulngraph --offline --json "+args)
	}
	for format := range strings.FieldsSeq("text json markdown html sarif cyclonedx openvex csv") {
		lines = append(lines, fmt.Sprintf("vulngraph --offline audit --policy %s --format %s %s || test $? = 10", policy, format, lockfile))
	}
	for hook, event := range map[string]string{
		"session-context": `"hook_event_name":"UserPromptSubmit","prompt":"Is CVE-2020-8203 here?"`,
		"install-guard":   `"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"npm i event-stream@3.3.6"}`,
	} {
		lines = append(lines, fmt.Sprintf(`echo '{"cwd":%q,%s}' | vulngraph hook %s | grep hookSpecificOutput`, m.project, event, hook))
	}
	script := filepath.Join(m.root, "offline.sh")
	writeFile(m.T, script, "set -eo pipefail\nexec 2>&1\n"+strings.Join(lines, "\n")+"\n")
	return "bash " + script
}

func TestSameBytesAnywhere(t *testing.T) {
	m := newMachine(t).withSample()
	script := m.offlineCommands()
	// Ages in seconds and the time taken are the only values that may differ.
	varying := regexp.MustCompile(`"(elapsed_us|age_seconds|data_age_seconds)": ?\d+`)
	want := varying.ReplaceAllString(m.succeed(script), "")
	for name, prefix := range map[string]string{
		"another time zone":               "TZ=Pacific/Kiritimati ",
		"another locale":                  "LANG=tr_TR.UTF-8 LANGUAGE=tr ",
		"another working folder":          "cd / && ",
		"one core":                        "GOMAXPROCS=1 ",
		"no network interfaces":           "unshare --map-root-user --net ",
		"a data folder that is read-only": `unshare --map-root-user --mount bash -ec 'mount --bind -o ro "$VULNGRAPH_HOME" "$VULNGRAPH_HOME"; test ! -w "$VULNGRAPH_HOME"; "$@"' - `,
	} {
		t.Run(name, func(t *testing.T) {
			if strings.HasPrefix(prefix, "unshare") && exec.Command("unshare", "--map-root-user", "--net", "--mount", "true").Run() != nil {
				testkit.Unavailable(t, "Linux namespaces")
			}
			within := *m
			within.T = t
			if got := varying.ReplaceAllString(within.succeed(prefix+script), ""); got != want {
				t.Error(firstDifference(got, want))
			}
		})
	}
}

func firstDifference(got, want string) string {
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	start := max(0, same-80)
	return fmt.Sprintf("the output differs:\n got …%.160s\nwant …%.160s", got[start:], want[start:])
}

const goldenCases = `version: 1
cases:
  - {package: "npm:lodash@4.17.15", license: MIT, expect: block}
  - {spdx: MIT, expect: SAFE}
`
