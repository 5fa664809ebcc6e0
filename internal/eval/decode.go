package eval

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/license"
	"github.com/vulngraph/vulngraph/internal/lockfile/yamltree"
	"github.com/vulngraph/vulngraph/internal/policy"
	"github.com/vulngraph/vulngraph/internal/safetext"
	"github.com/vulngraph/vulngraph/internal/target"
)

const (
	formHint     = "`vulngraph eval --help` shows the form"
	maxNameRunes = 72
	maxNoteRunes = 500
)

// decoder reads the values of one file, and keeps the first fault.
type decoder struct {
	path string
	// size counts the file and the texts that it has named so far.
	size int
	err  error
}

func decode(path, text string) (*Suite, error) {
	d := &decoder{path: path, size: len(text)}
	top := d.document(text)
	// A later format may have other keys, and its version is the better complaint.
	d.version(top)
	d.allow(top, "version", "labels", "cases")
	suite := &Suite{Path: path, Labels: safetext.Line(d.text(top.Get("labels")), maxNoteRunes)}
	cases := top.Get("cases")
	if cases.Kind() != yamltree.Sequence || cases.Len() == 0 {
		d.fail(cmp.Or(cases.Line(), 1), "list them under cases:, each starting with a dash", "there are no cases")
	}
	for item := range cases.Children() {
		if d.err != nil {
			break
		}
		suite.Cases = append(suite.Cases, d.oneCase(item))
	}
	if d.err != nil {
		return nil, d.err
	}
	return suite, nil
}

func (d *decoder) fail(line int, hint, format string, args ...any) {
	if d.err == nil {
		d.err = diag.Errorf(diag.InvalidTarget, hint, "%s:%d: %s", d.path, max(line, 1), fmt.Sprintf(format, args...))
	}
}

func quote(text string) string { return strconv.Quote(safetext.Line(text, maxNameRunes)) }

func (d *decoder) document(text string) yamltree.Value {
	documents, fault := yamltree.Parse(text)
	switch {
	case fault != nil:
		d.fail(fault.Line, "mend the YAML; text with a colon and a space in it needs quotes", "%s", safetext.Line(fault.Cause, maxNoteRunes))
	case len(documents) == 0:
		d.fail(1, formHint, "the file is empty")
	case len(documents) > 1:
		d.fail(documents[1].Line(), "remove the --- line, and join the two", "a second YAML document")
	case documents[0].Kind() != yamltree.Mapping:
		d.fail(documents[0].Line(), formHint, "the file must hold the keys version and cases")
	default:
		return documents[0]
	}
	return nil
}

func (d *decoder) version(top yamltree.Value) {
	value := top.Get("version")
	hint := fmt.Sprintf("write version: %d", FormatVersion)
	switch version, err := strconv.Atoi(d.text(value)); {
	case value == nil:
		d.fail(top.Line(), hint, "there is no format version")
	case err != nil || version < 1:
		d.fail(value.Line(), hint, "%s is not a format version", quote(value.Text()))
	case version > FormatVersion:
		d.fail(value.Line(), "upgrade vulngraph", "format version %d is newer than this program reads (up to %d)", version, FormatVersion)
	}
}

func (d *decoder) allow(mapping yamltree.Value, keys ...string) {
	for child := range mapping.Children() {
		if !slices.Contains(keys, child.Key()) {
			d.fail(child.Line(), "the keys here are "+strings.Join(keys, ", "), "unknown key %s", quote(child.Key()))
		}
	}
}

// text is empty only for an absent value.
func (d *decoder) text(value yamltree.Value) string {
	text := strings.TrimSpace(value.Text())
	if value != nil && (value.Kind() != yamltree.Scalar || text == "") {
		d.fail(value.Line(), "write one value; text with a colon and a space in it needs quotes", "%s must have a single value", quote(cmp.Or(value.Key(), "-")))
	}
	return text
}

func (d *decoder) oneCase(item yamltree.Value) Case {
	if item.Kind() != yamltree.Mapping {
		d.fail(item.Line(), formHint, "a case must hold keys with values")
		return Case{}
	}
	d.allow(item, "name", "package", "spdx", "text", "file", "license", "dev", "rules", "expect", "why")
	var input yamltree.Value
	for child := range item.Children() {
		switch {
		case !slices.Contains([]string{"package", "spdx", "text", "file"}, child.Key()):
		case input != nil:
			d.fail(child.Line(), "start each case with a dash; a package's licence goes under license", "a case has both %s and %s", input.Key(), child.Key())
		default:
			input = child
		}
	}
	if input == nil {
		d.fail(item.Line(), "give it one of package, spdx, text and file", "a case has no input")
	}
	expect := item.Get("expect")
	if expect == nil {
		d.fail(item.Line(), "add expect, with a decision or a licence verdict", "a case expects nothing")
	}
	c := Case{
		Name: safetext.Line(cmp.Or(d.text(item.Get("name")), d.text(input)), maxNameRunes),
		Line: item.Line(),
		Why:  safetext.Line(d.text(item.Get("why")), maxNoteRunes),
	}
	if input.Key() == "package" {
		d.packageCase(&c, item, input, expect)
	} else {
		d.licenseCase(&c, item, input, expect)
	}
	return c
}

func (d *decoder) packageCase(c *Case, item, input, expect yamltree.Value) {
	parsed, err := target.Parse(d.text(input))
	if err != nil || parsed.Package.Version == "" {
		d.fail(input.Line(), "write ecosystem:name@version, or a package URL", "%s is not a package version", quote(input.Text()))
	}
	decision, ok := policy.ParseDecision(d.text(expect))
	if !ok {
		d.fail(expect.Line(), "write proceed, monitor, investigate, review or block", "%s is not a decision on a package", quote(expect.Text()))
	}
	c.Kind, c.Package, c.Expect, c.License = PackageCase, parsed.Package, Verdict(decision.String()), d.text(item.Get("license"))
	if dev := item.Get("dev"); dev != nil {
		if c.Dev, err = strconv.ParseBool(d.text(dev)); err != nil {
			d.fail(dev.Line(), "write true or false", "%s is neither true nor false", quote(dev.Text()))
		}
	}
	rules := item.Get("rules")
	listed := slices.Collect(rules.Children())
	if rules != nil && rules.Kind() != yamltree.Sequence {
		listed = []yamltree.Value{rules}
	}
	for _, value := range listed {
		rule := policy.Rule(strings.ToUpper(d.text(value)))
		if !slices.Contains(policy.Rules(), rule) {
			d.fail(value.Line(), fmt.Sprintf("the rules are %v", policy.Rules()), "%s is not a rule", quote(value.Text()))
		}
		c.Rules = append(c.Rules, rule)
	}
}

func (d *decoder) licenseCase(c *Case, item, input, expect yamltree.Value) {
	for _, key := range []string{"license", "dev", "rules"} {
		if value := item.Get(key); value != nil {
			d.fail(value.Line(), "remove it", "%s applies only to a package", key)
		}
	}
	verdict, ok := license.ParseVerdict(d.text(expect))
	if !ok {
		d.fail(expect.Line(), "write SAFE, REVIEW or FORBIDDEN", "%s is not a verdict on a licence", quote(expect.Text()))
	}
	c.Kind, c.Expect, c.License = TextCase, Verdict(verdict), d.text(input)
	switch input.Key() {
	case "spdx":
		c.Kind = SPDXCase
	case "file":
		var err error
		if c.License, err = d.namedText(c.License); err != nil {
			d.fail(input.Line(), "name a text file in the case file's folder, or below it", "cannot read %s: %v", quote(input.Text()), err)
		}
	}
}

// namedText stays in the case file's folder: a miss quotes the text, and the
// cases may come with a change under review.
func (d *decoder) namedText(name string) (string, error) {
	name = filepath.Clean(filepath.FromSlash(name))
	if !filepath.IsLocal(name) || strings.Contains("/"+filepath.ToSlash(name), "/.") {
		return "", errors.New("it is hidden, or outside the case file's folder")
	}
	root, err := os.OpenRoot(filepath.Dir(d.path))
	if err != nil {
		return "", cause(err)
	}
	defer root.Close()
	for part := name; part != "."; part = filepath.Dir(part) {
		if info, err := root.Lstat(part); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return "", errors.New("it is not a regular file")
		}
	}
	text, err := readText(root.OpenFile, name, license.MaxTextBytes)
	if d.size += len(text); d.size > MaxFileBytes {
		return "", fmt.Errorf("the cases and their texts are larger than the limit of %d MiB", MaxFileBytes>>20)
	}
	return text, err
}
