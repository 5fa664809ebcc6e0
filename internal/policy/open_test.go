package policy

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"

	"github.com/vulngraph/vulngraph/internal/diag"
)

var today = time.Date(2026, 3, 1, 23, 59, 0, 0, time.UTC)

// openText opens policy.yaml, given with the files beside it as names and texts.
func openText(text string, others ...string) (*Policy, error) {
	files := append([]string{"policy.yaml", text}, others...)
	return Open(Choice{Dir: os.TempDir(), Named: "policy.yaml", Read: func(file File) (string, error) {
		for i := 0; i < len(files); i += 2 {
			if files[i] == filepath.Base(file.Path) {
				return files[i+1], nil
			}
		}
		return "", fs.ErrNotExist
	}})
}

func mustOpen(t *testing.T, text string, others ...string) *Policy {
	t.Helper()
	p, err := openText(text, others...)
	must(t, err)
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantInvalid(t *testing.T, err error, want string) {
	t.Helper()
	if !diag.Is(err, diag.InvalidPolicy) || !strings.Contains(err.Error(), want) || diag.Describe(err).Hint == "" {
		t.Errorf("got %v, want INVALID_POLICY with a hint and %q", err, want)
	}
}

// holds reports whether got has every field of want, since fields may be added.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for key, value := range want {
			if field, ok := fields[key]; !ok || !holds(field, value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		for i := range want {
			if len(items) != len(want) || !holds(items[i], want[i]) {
				return false
			}
		}
		return true
	}
	return got == want
}

func TestFormat1StaysReadableHoweverItIsSaved(t *testing.T) {
	reading, err := os.ReadFile("testdata/v1/reading.json")
	must(t, err)
	var want any
	must(t, json.Unmarshal(reading, &want))
	for name, save := range map[string]func(string) (string, error){
		"as it is": func(s string) (string, error) { return s, nil },
		"CRLF":     func(s string) (string, error) { return strings.ReplaceAll(s, "\n", "\r\n"), nil },
		"BOM":      unicode.UTF8BOM.NewEncoder().String,
		"UTF-16":   unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
	} {
		dir := t.TempDir()
		for _, file := range []string{"policy.yaml", "project.openvex.json"} {
			original, err := os.ReadFile("testdata/v1/" + file)
			must(t, err)
			saved, err := save(strings.ReplaceAll(string(original), "\r", ""))
			must(t, err)
			must(t, os.WriteFile(filepath.Join(dir, file), []byte(saved), 0o644))
		}
		p, err := Open(Choice{Dir: dir, Named: "policy.yaml"})
		must(t, err)
		text, err := json.Marshal(p)
		must(t, err)
		var got any
		if must(t, json.Unmarshal(text, &got)); !holds(got, want) {
			t.Errorf("%s: read as %s", name, text)
		}
	}
}

func TestTemplateIsTheBuiltinPolicy(t *testing.T) {
	want, err := Builtin()
	must(t, err)
	want.Source, want.Path = Named, "policy.yaml"
	for _, text := range []string{Template(Carried{}), "version: 1"} {
		if got := mustOpen(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestTemplateExamplesWorkWhenUncommented(t *testing.T) {
	text := strings.NewReplacer("\n  # - ", "\n  - ", "\n  #   license", "\n    license", "\n  #   reason", "\n    reason",
		"\n  #   expires", "\n    expires", "\n# - ", "\n- ", "\n#   ", "\n  ").Replace(Template(Carried{}))
	p := mustOpen(t, text, "project.openvex.json", vex())
	if len(p.Ignores) != 1 || len(p.Licenses.Exceptions) != 1 || len(p.VEX) != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestSpellingsThatToolsAndPeopleUse(t *testing.T) {
	const ignore = "ignores: [{id: CVE-2021-0001, reason: r, expires: %s}]"
	for text, same := range map[string]string{
		"# guardrails: {findings: 9}\n":                   "version: 1",
		"guardrails: {findings: false, cvss_above: 'No'}": "guardrails: {findings: off, cvss_above: off}",
		fmt.Sprintf(ignore, "2030-01-01 00:00:00"):        fmt.Sprintf(ignore, "2030-01-01"),
		fmt.Sprintf(ignore, "2030-01-01 23:00:00-05:00"):  fmt.Sprintf(ignore, "2030-01-01"),
		fmt.Sprintf(ignore, "2030-01-01T00:00:00.000Z"):   fmt.Sprintf(ignore, "2030-01-01"),
	} {
		if !reflect.DeepEqual(mustOpen(t, text), mustOpen(t, same)) {
			t.Errorf("%q is not read as %q", text, same)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	const ignore = "ignores:\n- id: CVE-2021-0001\n  reason: r\n  expires: 2030-01-01\n"
	for text, want := range map[string]string{
		"version: 1\nignore: []\n":                                              `:2: unknown key "ignore"`,
		"guardrails:\n  findings: 3\n  cvss: 9\n":                               `:3: unknown key "cvss"`,
		"coverage:\n  no_record: block\n":                                       `:2: unknown key "no_record"`,
		"licenses:\n  rules:\n  - {id: a, txt: b}\n":                            `:3: unknown key "txt"`,
		ignore + "  pakage: npm:a\n":                                            `:5: unknown key "pakage"`,
		"novel: 1\nversion: 2\n":                                                ":2: format version 2 is newer",
		"version: one\n":                                                        "not a format version",
		"version: 1\n# caf\xe9\n":                                               ":2: a character in another encoding",
		"guardrails: {findings: on}\n":                                          "not a number of findings",
		"\n":                                                                    "the file is empty",
		"<html>Not found</html>\n":                                              "not a mapping",
		"version: 1\n---\nignores: []\n":                                        "a second YAML document",
		"ignores: []\nignores: []\n":                                            ":2: duplicate key",
		"version: 1\n<<<<<<< HEAD\nvex: []\n":                                   "invalid YAML",
		"guardrails: 3\n":                                                       "must hold keys",
		"guardrails: {findings: 0}\n":                                           "not a number of findings",
		"guardrails: {findings: }\n":                                            "not a number of findings",
		"guardrails: {cvss_above: NaN}\n":                                       "not a CVSS score",
		"guardrails: {cvss_above: 70}\n":                                        "not a CVSS score",
		"dispositions: {scored: allow}\n":                                       `"allow" is not a decision`,
		"dispositions: {unknown: proceed}\n":                                    "cannot be proceed",
		"coverage:\n  unchecked: monitor\n":                                     `:2: "unchecked" cannot be monitor`,
		"licenses:\n  rules:\n":                                                 "no licence rules",
		"licenses:\n  rules:\n  - MIT is safe.\n  - Bananas are yellow.\n":      `:4: licence rule "rule-2"`,
		"licenses: {exceptions: [{reason: r}]}\n":                               "names no package",
		"licenses: {exceptions: [{package: \"npm:a\"}]}\n":                      "has no reason",
		"ignores: [CVE-2021-0001]\n":                                            "must hold keys",
		"ignores:\n- {id: CVE-2021-0001, reason: r}\n":                          ":2: the ignore of CVE-2021-0001 has no expiry date",
		"ignores:\n- {id: CVE-2021-0001, reason: \" \", expires: 2030-01-01}\n": "has no reason",
		"ignores:\n- {id: CVE-2021-0001, reason: r, expires: never}\n":          `"never" is not a date`,
		"ignores:\n- {id: CVE-2021-0001, reason: r, expires: 2030-02-30}\n":     "is not a date",
		"ignores:\n- {id: lodash, reason: r, expires: 2030-01-01}\n":            "not an advisory id",
		"ignores:\n- {id: \"*\", reason: r, expires: 2030-01-01}\n":             "needs a package",
		ignore + "  package: lodash\n":                                          "names no package",
		ignore + "  package:\n":                                                 "names no package",
		ignore + "  package: npm:a@^1.0.0\n":                                    "is a range",
		ignore + "  paths: []\n":                                                "no paths",
		ignore + "  justification: fine\n":                                      "not an OpenVEX justification",
		"vex: [lost.json]\n":                                                    `:1: cannot read the VEX file "lost.json"`,
	} {
		_, err := openText(text)
		wantInvalid(t, err, want)
	}
}

func TestDiscovery(t *testing.T) {
	top := t.TempDir()
	write := func(name, text string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(top, name), []byte(text), 0o644))
	}
	for _, repository := range []string{"team", "other", "bare", "linked", "broken", "escapes", "misnamed", "huge"} {
		write(repository+"/.git/HEAD", "")
		write(repository+"/.vulngraph/memory.yaml", "")
		write(repository+"/sub/file", "")
	}
	for _, name := range []string{DefaultPath, "team/" + DefaultPath, "team/vendored/" + DefaultPath, "other/" + DefaultPath, "misnamed/.vulngraph/policy.yml"} {
		write(name, "version: 1\n")
	}
	write("secret", "password: x\n")
	write("escapes/"+DefaultPath, "vex: [../../secret]\n")
	write("huge/"+DefaultPath, "")
	must(t, os.Truncate(filepath.Join(top, "huge", DefaultPath), MaxFileSize+1))
	if os.Symlink("../../secret", filepath.Join(top, "linked", DefaultPath)) != nil || os.Symlink("lost", filepath.Join(top, "broken", DefaultPath)) != nil {
		t.Skip("no symbolic links here")
	}
	for _, c := range []struct{ dir, folders, path, fault string }{
		{dir: "team/sub", path: DefaultPath},
		{dir: "team", folders: "team/vendored other", path: DefaultPath},
		{dir: "bare/sub"},
		{dir: "bare", folders: "team/sub team", path: DefaultPath},
		{dir: "bare", folders: "team other", fault: "under different policies"},
		{dir: "bare", folders: "bare team", fault: "under different policies"},
		{dir: "linked", fault: "cannot read the policy"},
		{dir: "broken", fault: "does not exist"},
		{dir: "escapes", fault: "cannot read the VEX file"},
		{dir: "misnamed", fault: "not read under this name"},
		{dir: "huge", fault: "larger than the limit"},
	} {
		choice := Choice{Dir: filepath.Join(top, c.dir)}
		for folder := range strings.FieldsSeq(c.folders) {
			choice.Folders = append(choice.Folders, filepath.Join(top, folder))
		}
		if p, err := Open(choice); c.fault != "" {
			wantInvalid(t, err, c.fault)
		} else if err != nil || p.Path != c.path {
			t.Errorf("%+v: got %+v, %v", c, p, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	policy, _ := os.ReadFile("testdata/v1/policy.yaml")
	statements, _ := os.ReadFile("testdata/v1/project.openvex.json")
	f.Add(string(policy), string(statements))
	f.Fuzz(func(t *testing.T, policy, statements string) {
		p, err := openText(policy, "project.openvex.json", statements)
		if err != nil {
			wantInvalid(t, err, "")
			return
		}
		for _, ignore := range p.Ignores {
			if ignore.ID == "" || !ignore.FromVEX() && (ignore.Reason == "" || ignore.Expires == "") {
				t.Errorf("accepted %+v", ignore)
			}
		}
	})
}

func TestTheManualsExampleIsValid(t *testing.T) {
	manual, err := os.ReadFile("../../docs/policy.md")
	must(t, err)
	_, example, _ := strings.Cut(string(manual), "```yaml")
	example, _, _ = strings.Cut(example, "```")
	if p := mustOpen(t, example); len(p.Ignores) != 1 || len(p.Licenses.Rules) != 2 {
		t.Errorf("got %+v", p)
	}
	for _, rule := range Rules() {
		if !strings.Contains(string(manual), "`"+string(rule)+"`") {
			t.Errorf("the manual lacks %s", rule)
		}
	}
}
