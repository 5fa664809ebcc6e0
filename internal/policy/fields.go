package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vulngraph/vulngraph/internal/diag"
	"github.com/vulngraph/vulngraph/internal/lockfile/yamltree"
	"github.com/vulngraph/vulngraph/internal/safetext"
)

const (
	// MaxReasonLength bounds the characters kept of a reason, which every report repeats.
	MaxReasonLength = 1000
	quotedLength    = 120
)

// decoder reads the values of one YAML file, and keeps the first fault.
type decoder struct {
	path string
	err  error
}

func invalid(at Origin, hint, format string, args ...any) error {
	return diag.Errorf(diag.InvalidPolicy, hint, "%s: %s", at, fmt.Sprintf(format, args...))
}

func quote(text string) string { return fmt.Sprintf("%q", safetext.Line(text, quotedLength)) }

func (d *decoder) origin(v yamltree.Value) Origin { return Origin{d.path, v.Line()} }

func (d *decoder) fail(v yamltree.Value, hint, format string, args ...any) {
	if d.err == nil {
		d.err = invalid(d.origin(v), hint, format, args...)
	}
}

// document returns the one mapping that a file holds.
func (d *decoder) document(text string) yamltree.Value {
	documents, fault := yamltree.Parse(text)
	switch {
	case fault != nil:
		d.err = invalid(Origin{d.path, fault.Line}, "mend the YAML; text with a colon in it needs quotes", "%s", safetext.Line(fault.Cause, 300))
	case len(documents) == 0:
		d.fail(nil, "remove the file, or write a policy with `vulngraph policy init`", "the file is empty")
	case len(documents) > 1:
		d.fail(documents[1], "remove the --- line, and join the two", "a second YAML document")
	case documents[0].Kind() != yamltree.Mapping:
		d.fail(documents[0], "`vulngraph policy init --print` shows the form of a policy", "not a mapping of keys to values")
	default:
		return documents[0]
	}
	return nil
}

func isNull(v yamltree.Value) bool {
	return v.Kind() == yamltree.Scalar && (v.Text() == "" || v.Text() == "~" || v.Text() == "null")
}

// nameOf says what a value is, for a message.
func nameOf(v yamltree.Value) string {
	if v.Key() == "" {
		return "this item"
	}
	return quote(v.Key())
}

// mapping returns v if it is absent, or a mapping with no keys but these.
func (d *decoder) mapping(v yamltree.Value, keys ...string) yamltree.Value {
	hint := "the keys here are " + strings.Join(keys, ", ")
	if isNull(v) {
		return nil
	}
	if v.Kind() != yamltree.Mapping {
		d.fail(v, hint, "%s must hold keys with values", nameOf(v))
		return nil
	}
	for child := range v.Children() {
		if !slices.Contains(keys, child.Key()) {
			d.fail(child, hint, "unknown key %s", quote(child.Key()))
		}
	}
	return v
}

func (d *decoder) list(v yamltree.Value) []yamltree.Value {
	if !isNull(v) && v.Kind() != yamltree.Sequence {
		d.fail(v, "start each item with a dash, or write [a, b]", "%s must be a list", nameOf(v))
		return nil
	}
	return slices.Collect(v.Children())
}

func (d *decoder) text(v yamltree.Value) string {
	if v.Kind() != yamltree.Scalar {
		d.fail(v, "write one value; text with a colon in it needs quotes", "%s must be a single value", nameOf(v))
	}
	if isNull(v) {
		return ""
	}
	return strings.TrimSpace(v.Text())
}

// texts takes one value for a list of one.
func (d *decoder) texts(v yamltree.Value) []string {
	if !isNull(v) && v.Kind() == yamltree.Scalar {
		return []string{d.text(v)}
	}
	var texts []string
	for _, item := range d.list(v) {
		texts = append(texts, d.text(item))
	}
	return texts
}

// decision reads v, if it is there, over the value so far.
func (d *decoder) decision(v yamltree.Value, otherwise Decision) Decision {
	if v == nil {
		return otherwise
	}
	decision, ok := ParseDecision(d.text(v))
	if !ok {
		d.fail(v, "write proceed, monitor, investigate, review or block", "%s is not a decision for %s", quote(v.Text()), nameOf(v))
	}
	return decision
}

// date also takes a timestamp, for its day.
func (d *decoder) date(v yamltree.Value) Date {
	text := d.text(v)
	if v == nil {
		return ""
	}
	date, ok := parseDate(text)
	if !ok {
		d.fail(v, "write the day as YYYY-MM-DD", "%s is not a date", quote(text))
	}
	return date
}

func parseDate(text string) (Date, bool) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if moment, err := time.Parse(layout, text); err == nil {
			return Date(moment.Format(time.DateOnly)), true
		}
	}
	return "", false
}
